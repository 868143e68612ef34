"""The check command: say which points of a rubric each answer makes."""

from pathlib import Path
from typing import Any

import pandas as pd

from sklearn_lsa.cli.results import check_outputs, write_pages, write_results
from sklearn_lsa.cli.rubrics import match_rubrics
from sklearn_lsa.cli.terminal import print_notes
from sklearn_lsa.files.documents.feedback_page import NOTHING_READ, Section
from sklearn_lsa.files.documents.rubric import RubricText, read_rubrics
from sklearn_lsa.files.essays import read_submissions
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import quoted
from sklearn_lsa.files.tables.writing import check_fits

# If none of this many answers covers a point, the fault may be the point's. A share
# of them may still come near it by chance.
_MIN_ANSWERS = 10
_MAX_NEAR_SHARE = 0.25
_UNCHECKED = "not checked"


def run(
    file: Path, output: Path, feedback: Path | None, judge: bool, options: ReadOptions
) -> None:
    """Write each answer's status and evidence on each point. No grades are needed."""
    assert options.rubric is not None
    check_outputs(output, feedback, [file, *options.files])
    rubrics = read_rubrics(options.rubric, options)
    found = read_submissions(file, options, "ignored")
    by_prompt = match_rubrics(found, rubrics, options.one_model)
    check_fits(found.table, output)
    print(found.summary, flush=True)
    # Only now, so that a bad file is refused without waiting for scikit-learn.
    from sklearn_lsa.cli.grading import load_space

    space, essays = load_space(options), found.essays
    essays = essays[essays["prompt"].isin(by_prompt)]
    sections = {
        i: Section(prompt, text, notice=NOTHING_READ * bool(problem))
        for i, prompt, text, problem in essays[
            ["prompt", "text", "problem"]
        ].itertuples()
    }
    for prompt, own in essays[essays["problem"] == ""].groupby("prompt", sort=False):
        print(f"\nPrompt {quoted(prompt)}:" if len(by_prompt) > 1 else "")
        _check([sections[i] for i in own.index], by_prompt[str(prompt)], space, judge)

    # Rows of different prompts share columns, whose names cannot then quote a point.
    quote_points = len(by_prompt) == 1 or found.is_quiz
    rows = [_as_row(section, quote_points) for section in sections.values()]
    table = pd.DataFrame(rows, essays.index)
    reasons = essays["problem"] + essays["caution"]
    table = table.assign(needs_review=reasons != "", reasons=reasons)
    notes = write_results(found, table, output)
    print(f"\nWrote {output}: checked {count(sum(map(bool, rows)), 'answer')}.")
    if feedback:
        for section in sections.values():
            section.points[:] = [p for p in section.points if p[1] != _UNCHECKED]
        write_pages(found, sections, feedback)
    print_notes([*found.table.notes, *notes])


def _check(
    sections: list[Section], rubric: RubricText, space: Any, judge: bool
) -> None:
    """Fill in the sections of one question's answers, and print how the class did."""
    from sklearn_lsa import PretrainedJudge, SpanCoverage
    from sklearn_lsa.tutoring.evidence import MIN_NOTICED

    texts = [section.text for section in sections]
    model = SpanCoverage(
        rubric.points,
        vectorizer=space,
        question=rubric.question,
        misconceptions=rubric.misconceptions or None,
        judge=PretrainedJudge() if judge else None,
    )
    checked = model.fit(texts).check(texts)
    checked["near"] = checked["contradicted"] | (checked["coverage"] >= MIN_NOTICED)
    totals = checked.groupby("expectation")[["covered", "contradicted", "near"]].sum()
    is_remote = totals["near"] <= _MAX_NEAR_SHARE * len(texts)
    is_unchecked = is_remote & (totals["covered"] == 0) & (len(texts) >= _MIN_ANSWERS)
    for row in checked.to_dict("records"):
        absent = _UNCHECKED if is_unchecked[row["expectation"]] else "missing"
        status = next((s for s in ("covered", "contradicted") if row[s]), absent)
        sentence = "" if status == absent else row["sentence"]
        section = sections[row["answer"]]
        section.points.append((rubric.points[row["expectation"]][0], status, sentence))
        section.misconception = row["misconception"]
    for i, n_covered, n_contradicted, _ in totals.itertuples():
        print(f"{i + 1:3}. {rubric.points[i][0]}")
        print(f"     covered by {n_covered:,}, contradicted by {n_contradicted:,}")
        if is_unchecked[i]:
            print("     No answer comes near this point, so check it yourself.")
            print("     It is left off the students' pages.")


def _as_row(section: Section, quote_points: bool) -> dict[str, object]:
    row: dict[str, object] = {}
    if section.points:
        row["points_covered"] = sum(s == "covered" for _, s, _ in section.points)
    for number, (point, status, sentence) in enumerate(section.points, start=1):
        row[f"point {number}: {point}" if quote_points else f"point {number}"] = status
        row[f"sentence {number}"] = sentence
    if section.misconception:
        row["misconception"] = section.misconception
    return row
