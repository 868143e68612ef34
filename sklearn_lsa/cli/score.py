"""The score command: learn from graded essays and score the others."""

from pathlib import Path

from sklearn_lsa.cli.cells import Row
from sklearn_lsa.cli.essays import Essays, read_graded, read_ungraded
from sklearn_lsa.cli.options import Layout
from sklearn_lsa.cli.terminal import print_notes, print_paragraph, progress
from sklearn_lsa.cli.wording import count
from sklearn_lsa.cli.writing import (
    TABLE_SUFFIXES,
    check_fits,
    check_output,
    write_table,
)

# The columns of EssayGrader.assess, and their names in the output.
_COLUMNS = {
    "score": "predicted_score",
    "low": "low",
    "high": "high",
    "needs_review": "needs_review",
    "reasons": "reasons",
}


def run(
    file: Path,
    more: Path | None,
    more_sheet: str | None,
    output: Path,
    layout: Layout,
    sources: list[Path],
    space: Path | None,
) -> None:
    """Score the ungraded rows of ``file``, or all rows of ``more``."""
    check_output(output, TABLE_SUFFIXES, filter(None, [file, more, space, *sources]))
    graded, new = _read(file, more, more_sheet, layout)
    prompts = [prompt for prompt in new.prompts if len(new.ungraded(prompt))]
    if not prompts:
        raise ValueError(
            f"Every row of {graded.table.name} has a score already. Add essays without "
            "one, name a second file, or measure agreement with sklearn-lsa evaluate."
        )
    # Only now, so that a bad file is refused without waiting for scikit-learn.
    from sklearn_lsa.cli import grading

    for prompt in prompts:
        grading.check_learnable(graded, prompt, new.prompt_name(prompt))
    check_fits(new.table, output, len(_COLUMNS))
    grader = grading.make_grader(layout, sources, space)
    print(graded.describe(), flush=True)
    if new is not graded:
        print(new.describe(), flush=True)

    results: dict[int, Row] = {}
    n_trained = n_flagged = 0
    for prompt in progress(prompts, "Scoring", "prompt"):
        train, rest = graded.graded(prompt), new.ungraded(prompt)
        report = grading.measure(grader, graded, prompt)
        grader.fit(graded.texts[train], graded.scores[train])
        assessed = grader.assess(new.texts[rest])
        cells = assessed[list(_COLUMNS)].astype(object).to_numpy().tolist()
        results.update(zip(new.rows(rest), cells, strict=True))
        flagged = int(assessed["needs_review"].sum())
        n_trained, n_flagged = n_trained + len(train), n_flagged + flagged
        summary = grading.in_plain_words(report)
        if len(prompts) > 1:
            tally = _tally(len(train), len(rest), flagged)
            summary = f"Prompt {new.prompt_name(prompt)}: {tally} {summary}"
        print_paragraph(summary)

    notes = write_table(new.table, list(_COLUMNS.values()), results, output)
    print(f"\nWrote {output}: {_tally(n_trained, len(results), n_flagged)}")
    print_notes([*graded.table.notes, *new.table.notes, *notes])


def _read(
    file: Path, more: Path | None, more_sheet: str | None, layout: Layout
) -> tuple[Essays, Essays]:
    """Return the essays to learn from and those to score, which may be one table."""
    graded = read_graded(file, layout)
    if more is None and more_sheet is None:
        return graded, graded
    new = read_ungraded(more or file, more_sheet, layout, graded)
    if n_unused := sum(len(graded.ungraded(prompt)) for prompt in graded.prompts):
        graded.table.notes.append(
            f"{graded.table.name} has {count(n_unused, 'row')} without a score. Only "
            f"{new.table.name} was scored."
        )
    return graded, new


def _tally(n_trained: int, n_scored: int, n_flagged: int) -> str:
    return (
        f"trained on {count(n_trained, 'essay')}, scored {n_scored:,}, flagged "
        f"{n_flagged:,} for review."
    )
