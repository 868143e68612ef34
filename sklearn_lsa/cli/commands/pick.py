"""The pick command: say which essays to grade first."""

from itertools import zip_longest
from pathlib import Path

import pandas as pd

from sklearn_lsa.cli.results import check_outputs, mark_as_output
from sklearn_lsa.cli.terminal import print_notes
from sklearn_lsa.files.essays import Submissions, read_submissions
from sklearn_lsa.files.groups import group_sheet
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import as_key
from sklearn_lsa.files.tables.table import Table
from sklearn_lsa.files.tables.writing import check_fits, write_table


def run(file: Path, output: Path, n: int, groups: bool, options: ReadOptions) -> None:
    """Write the rows of the ``n`` essays whose grades would teach a grader most."""
    check_outputs(output, None, [file, *options.files])
    found = read_submissions(file, options, "optional")
    table, essays = found.table, found.essays
    wanted = found.ungraded & essays["has_text"]
    if not wanted.any():
        raise ValueError(f"{table.name} has no essay without a score.")
    if groups:
        _write_groups(found, output)
        return
    essays, new_names = essays[wanted], ["Score"]
    if found.is_quiz:
        new_names = [f"{prompt} score" for prompt in essays["prompt"].unique()]
        essays = essays.groupby("row", as_index=False).agg({"text": "\n\n".join})
        essays["prompt"] = ""
    check_fits(table, output)
    print(found.summary, flush=True)
    from sklearn_lsa import choose_essays_to_grade

    # An answer that has been graded, or is listed already, would teach nothing new.
    graded = found.essays[found.graded & (not found.is_quiz)]
    both = pd.concat([graded, essays])
    repeats = both.assign(text=both["text"].map(as_key)).duplicated(["prompt", "text"])
    essays = essays[~repeats.to_numpy()[len(graded) :]]
    rankings = [
        group["row"].iloc[choose_essays_to_grade(group["text"], min(n, len(group)))]
        for _, group in essays.groupby("prompt", sort=False)
    ]
    # The prompts take turns.
    picked = [row for turn in zip_longest(*rankings) for row in turn if row][:n]
    # With --grades, the list goes on from the earlier one, so that one file has all.
    kept = sorted({*picked, *found.essays["row"][found.graded]})
    rows = [list(table.headings), *(table.rows[row] for row in kept)]
    names = ["priority", *(new_names if found.scores.columns.empty else [])]
    ranks, blanks = {row: i + 1 for i, row in enumerate(picked)}, [""] * len(names[1:])
    cells = {i + 1: [ranks.get(row, ""), *blanks] for i, row in enumerate(kept)}
    notes = write_table(
        Table(table.name, rows, 0, table.separator), names, cells, output
    )
    mark_as_output(output)
    print(f"Wrote {output}: {count(len(picked), 'essay')} to grade, priority 1 first.")
    print(f"Fill in their scores, and then add --grades {output} to score or train.")
    print_notes([*table.notes, *notes])


def _write_groups(found: Submissions, output: Path) -> None:
    print(found.summary, flush=True)
    rows, table = group_sheet(found.essays), found.table
    notes = write_table(Table(table.name, rows, 0, table.separator), [], {}, output)
    mark_as_output(output)
    print(f"Wrote {output}: {count(len(rows) - 1, 'group')}, largest first.")
    print(
        "Read each group's variants and mark it once. You may leave small ones empty."
    )
    print(f"Then add --grades {output} to score or train.")
    print_notes([*table.notes, *notes])
