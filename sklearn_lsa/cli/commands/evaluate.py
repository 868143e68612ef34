"""The evaluate command: report how well the grader agrees with the raters."""

from pathlib import Path

import pandas as pd

from sklearn_lsa.cli.results import PAGE_SUFFIXES, check_output, mark_as_output
from sklearn_lsa.cli.terminal import print_notes
from sklearn_lsa.files.essays import read_graded
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.options import ReadOptions


def run(file: Path, output: Path, options: ReadOptions) -> None:
    """Cross-validate, and write one page with a report on each prompt and trait."""
    check_output(output, PAGE_SUFFIXES, [file, *options.files])
    found = read_graded(file, options)
    table, essays, subgroups = found.table, found.essays[found.graded], None
    if options.subgroup is not None:
        column = table.require(options.subgroup, "--subgroup")
        labels = pd.Series(table.labels(column), table.data_rows)
        subgroups = {table.headings[column]: labels[essays["row"]].tolist()}
    print(found.summary, flush=True)
    # Only now, so that a bad file is refused without waiting for scikit-learn.
    from sklearn_lsa import agreement_report
    from sklearn_lsa.cli import agreement, grading

    grading.check_direction(found, options)
    with grading.noting_outliers(None):
        report = agreement_report(
            grading.make_grader(found, options),
            essays,
            found.targets,
            ratings=None if found.ratings is None else found.ratings[found.graded],
            subgroups=subgroups,
        )
    agreement.print_agreement(report, "On graded essays that it had not seen")
    report.to_html(output, f"Agreement report: {file.name}")
    mark_as_output(output)
    n_other = len(found.essays) - len(essays)
    left_out = f", leaving out {count(n_other, 'row')} without a score or an essay"
    print(
        f"\nWrote {output} on {count(len(essays), 'essay')}{left_out * (n_other > 0)}."
    )
    print_notes(table.notes)
