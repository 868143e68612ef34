"""The pick command: say which essays to grade first."""

from itertools import zip_longest
from pathlib import Path

from sklearn_lsa.cli.results import check_outputs, mark_as_output
from sklearn_lsa.cli.terminal import print_notes
from sklearn_lsa.files.essays import read_submissions
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.table import Table
from sklearn_lsa.files.tables.writing import check_fits, write_table


def run(file: Path, output: Path, n: int, options: ReadOptions) -> None:
    """Write the rows of the ``n`` essays whose grades would teach a grader most."""
    check_outputs(output, None, [file, *options.files])
    found = read_submissions(file, options, "optional")
    table, essays = found.table, found.essays
    wanted = found.ungraded & essays["has_text"]
    if not wanted.any():
        raise ValueError(f"{table.name} has no essay without a score.")
    essays, new_names = essays[wanted], ["Score"]
    if found.is_quiz:
        new_names = [f"{prompt} score" for prompt in essays["prompt"].unique()]
        essays = essays.groupby("row", as_index=False).agg({"text": "\n\n".join})
        essays["prompt"] = ""
    check_fits(table, output)
    print(found.summary, flush=True)
    from sklearn_lsa import choose_essays_to_grade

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
