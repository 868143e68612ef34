"""Turn a grader's judgements into the teacher's columns and the students' feedback."""

from typing import Any

import pandas as pd

from sklearn_lsa import EssayGrader
from sklearn_lsa.cli.grading import as_input, fingerprints
from sklearn_lsa.files.documents.feedback_page import NOTHING_READ, Section
from sklearn_lsa.files.essays import SCORE, Submissions
from sklearn_lsa.files.tables.cells import as_text
from sklearn_lsa.files.tables.notation import as_mark, write_like

_OWN_MARK = "graded by you"
_COPY = "copied from a scored essay"
_IN_DOUBT = "an unused grade may be this essay's"


def assess(grader: EssayGrader, found: Submissions) -> pd.DataFrame:
    """Give the new columns of each ungraded essay, in the teacher's notation."""
    essays = found.essays[found.ungraded]
    own = _marks_from_training(grader, found, essays)
    fresh = essays[essays["problem"] == ""].drop(own.index)
    scored = grader.assess(as_input(grader, fresh)) if len(fresh) else pd.DataFrame()

    def column(name: str) -> pd.Series:
        return scored.get(name, pd.Series()).astype(object).reindex(essays.index)

    table = {}
    for trait in grader.traits_:
        prefix = f"{trait}_" if len(grader.traits_) > 1 else ""
        ends = {name: name for name in (f"{prefix}low", f"{prefix}high")}
        for heading, name in {f"predicted_{trait}": trait, **ends}.items():
            marks = column(name)
            marks[own.index] = own[trait]
            table[heading] = _as_written(grader, trait, marks, essays["prompt"])
    reasons = column("reasons").where(column("reasons").notna(), essays["problem"])
    # An essay with a mark on some traits is itself one of the scored essays.
    partly = found.graded[essays.index] & (not found.scores_every_row)
    rows = zip(
        reasons.str.split("; "),
        partly,
        essays["in_doubt"],
        essays["caution"],
        strict=True,
    )
    for i, (listed, is_scored, in_doubt, caution) in enumerate(rows):
        kept = [each for each in listed if each and not (is_scored and each == _COPY)]
        reasons.iloc[i] = "; ".join(
            kept + [_IN_DOUBT] * in_doubt + [caution] * bool(caution)
        )
    # What the grader never saw is as risky as can be, and so sorts first.
    risk = column("risk").astype(float).fillna(1).round(3)
    needs_review = reasons != ""
    reasons[own.index], risk[own.index] = _OWN_MARK, 0
    return pd.DataFrame(table).assign(
        needs_review=needs_review, reasons=reasons, risk=risk
    )


def totals(found: Submissions, results: pd.DataFrame) -> pd.DataFrame:
    """Add up each student's marks on a quiz. The teacher's own mark comes first."""
    marks = found.scores.get(SCORE, pd.Series(index=found.essays.index, dtype=float))
    if not found.is_quiz or marks.dtype != float or f"predicted_{SCORE}" not in results:
        return pd.DataFrame(index=found.table.data_rows)
    given = results[f"predicted_{SCORE}"].map(as_mark, na_action="ignore")
    numbers = marks.fillna(
        given.map(lambda mark: getattr(mark, "number", None)).astype(float)
    )
    is_doubtful = (
        results["needs_review"].reindex(marks.index, fill_value=False) & marks.isna()
    )
    rows = found.essays["row"]
    return pd.DataFrame(
        {
            "predicted_total": numbers.groupby(rows)
            .agg(lambda own: own.sum(skipna=False))
            .round(6),
            "total_needs_review": is_doubtful.groupby(rows).any(),
        }
    ).astype(object)


def marks_to_upload(
    grader: EssayGrader, found: Submissions, results: pd.DataFrame
) -> dict[int, Any]:
    """Give the new mark of each ungraded row, or "" if a person must give it."""
    essays = found.essays[found.lacks_mark]
    marks = results[f"predicted_{SCORE}"][essays.index]
    is_unreliable = _is_unreliable(grader, essays)
    is_withheld = results["needs_review"][essays.index] | is_unreliable | marks.isna()
    return dict(zip(essays["row"], marks.mask(is_withheld, ""), strict=True))


def describe_drift(grader: EssayGrader, found: Submissions) -> str:
    """Say whether the new essays are like those that the grader learned from."""
    essays = found.essays[found.ungraded & found.essays["has_text"]]
    essays = essays.drop(_marks_from_training(grader, found, essays).index)
    if essays.empty:
        return "There are no new essays to check for drift."
    drift = grader.drift(as_input(grader, essays))
    advice = " Grade some of these essays yourself, and compare the scores."
    return f"{drift!r}{advice * drift.drifted}"


def feedback_sections(
    grader: EssayGrader, found: Submissions, results: pd.DataFrame
) -> dict[Any, Section]:
    """Write what each essay's author is told. The teacher's own mark comes first."""
    essays = found.essays
    results = results.astype(object).reindex(essays.index)
    by_teacher = ~found.lacks_mark | (results["reasons"] == _OWN_MARK)
    is_unreliable = _is_unreliable(grader, essays)
    is_withheld = (results["needs_review"].isin([True]) | is_unreliable) & ~by_teacher
    marks = {}
    for trait in grader.traits_:
        marks[trait] = results[f"predicted_{trait}"].mask(is_withheld)
        if trait in found.scores:
            given = _as_written(grader, trait, found.scores[trait], essays["prompt"])
            marks[trait] = given.where(given.notna(), marks[trait])

    sections, written = {}, grader.feedback_for_all(as_input(grader, essays))
    # If nobody makes a point, such as "uses correct grammar", the fault may be its own.
    made = {
        (prompt, point)
        for prompt, feedback in zip(essays["prompt"], written, strict=True)
        for point, is_made in feedback.points
        if is_made
    }
    for i, feedback in enumerate(written):
        section = sections[i] = Section(essays["prompt"][i], essays["text"][i])
        section.by_teacher = by_teacher[i]
        for trait in feedback.levels:
            mark = "" if pd.isna(marks[trait][i]) else as_text(marks[trait][i])
            section.marks["Grade" if trait == SCORE else trait] = mark
        if is_withheld[i]:
            # A flag is a reason to look. It is no verdict to hand to a student.
            section.notice = "Your teacher will read this answer and give the grade."
        if essays["has_text"][i]:
            section.points = [
                (point, "covered" if is_made else "missing", "")
                for point, is_made in feedback.points
                if (section.prompt, point) in made
            ]
            if not is_withheld[i]:
                section.ideas, section.strength = feedback.ideas, feedback.strength
                section.reading = feedback.reading
        elif not by_teacher[i]:
            section.notice = NOTHING_READ
    return sections


def _is_unreliable(grader: EssayGrader, essays: pd.DataFrame) -> pd.Series:
    """Mark the essays on prompts where the grader was not shown to agree."""
    return essays["prompt"].isin(grader.metadata_.get("unreliable", []))


def _marks_from_training(
    grader: EssayGrader, found: Submissions, essays: pd.DataFrame
) -> pd.DataFrame:
    """Find the essays that a saved grader learned from, with their latest marks."""
    known = grader.metadata_.get("graded", {})
    keys = fingerprints(essays).items() if known and len(essays) else ()
    marks = {essay: known[key] for essay, key in keys if key in known}
    table = pd.DataFrame(
        list(marks.values()), list(marks), grader.traits_, dtype=object
    )
    if found.graded.any() and not found.joined_on:
        # A mark that was taken out of the sheet, as for an excused pupil, is gone.
        table = table[found.graded[table.index]]
    table.update(found.scores.astype(object))
    return table


def _as_written(
    grader: EssayGrader, trait: str, marks: pd.Series, prompts: pd.Series
) -> pd.Series:
    examples = grader.metadata_.get("examples", {}).get(trait, {})
    cells = marks.astype(object).tolist()
    for i, prompt in enumerate(prompts):
        if not (isinstance(cells[i], str) or pd.isna(cells[i])):
            cells[i] = write_like(examples.get(prompt, examples.get("")), cells[i])
    return pd.Series(cells, marks.index, dtype=object)
