"""The score command: learn from graded essays or load a grader, and score the rest."""

from dataclasses import replace
from pathlib import Path

from sklearn_lsa.cli.results import (
    check_output,
    check_outputs,
    mark_as_output,
    write_pages,
    write_results,
)
from sklearn_lsa.cli.terminal import print_notes, print_paragraph
from sklearn_lsa.files.essays import (
    GROUPS,
    SCORE,
    Submissions,
    read_graded,
    read_submissions,
)
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import as_key
from sklearn_lsa.files.tables.writing import check_fits


def run(
    file: Path,
    more: Path | None,
    more_sheet: str | None,
    output: Path,
    feedback: Path | None,
    options: ReadOptions,
) -> None:
    """Score the ungraded essays of ``file``, or all those of ``more``."""
    check_outputs(output, feedback, [file, more or file, *options.files])
    graded = None
    if options.model is None:
        graded = read_graded(file, options)
        new = (
            _read_more(graded, more or file, more_sheet, options)
            if more or more_sheet
            else graded
        )
        # With --feedback there is still something to write.
        if not (new.ungraded.any() or feedback or new.joined_on == GROUPS):
            raise ValueError(
                f"Every row of {new.table.name} has a score already. Add essays "
                "without one, name a second file, or use sklearn-lsa evaluate."
            )
        check_fits(new.table, output)
        print("\n".join(dict.fromkeys([graded.summary, new.summary])), flush=True)
    elif any(
        [
            more,
            more_sheet,
            options.sources,
            options.space,
            options.scale,
            options.rubric,
            options.reference,
            options.language,
        ]
    ):
        raise ValueError(
            "A grader from --model is complete: leave out any second file or sheet, "
            "--source, "
            "--space, --rubric, --reference, --language and --scale, or give them to "
            "train."
        )
    # Only now, so that a bad file is refused without waiting for scikit-learn.
    from sklearn_lsa.cli import agreement, assessment, grading

    if graded:
        grader = grading.fit_grader(graded, options)
        agreement.print_estimate(grader, graded)
    else:
        grader = grading.load_grader(options)
        traits = grader.metadata_.get("score_headings", grader.traits_)
        new = _read_new(file, options, traits, grader.metadata_.get("prompt_heading"))
        if grader.metadata_.get("unreliable"):
            print_paragraph(
                "Do not rely on its scores: when this grader was trained, it was not "
                "shown to agree with you. Train it again on more graded essays."
            )
        _match_prompts(new, grader.prompts_, options)
        check_fits(new.table, output)
        print(new.summary, flush=True)

    upload = output.with_name(f"{output.stem}-upload.csv")
    if new.upload:
        check_output(upload, (), [file, *options.files])
    results = assessment.assess(grader, new)
    if new is not graded:
        print_paragraph(assessment.describe_drift(grader, new))
    notes = write_results(new, results, output, assessment.totals(new, results))
    trained = f"trained on {count(graded.graded.sum(), 'essay')}, " if graded else ""
    n_scored = results.iloc[:, :1].notna().sum().sum()
    print(
        f"\nWrote {output}: {trained}scored {n_scored:,}, flagged "
        f"{results['needs_review'].sum():,} for review."
    )
    if new.upload and grader.traits_ == [SCORE]:
        n_filled = new.upload.write(
            assessment.marks_to_upload(grader, new, results), upload
        )
        mark_as_output(upload)
        print(
            f"Wrote {upload} to upload, with {count(n_filled, 'new grade')}. Essays "
            "that you must grade yourself are left empty."
        )
    if feedback:
        write_pages(new, assessment.feedback_sections(grader, new, results), feedback)
    print_notes([*(graded or new).table.notes, *new.table.notes, *notes])


def _read_new(
    path: Path, options: ReadOptions, traits: list[str], prompt_heading: str | None
) -> Submissions:
    """Read essays to score. A mark beside one is kept for the student's page."""
    if options.score or options.raters or options.grades:
        return read_submissions(path, options, "required", prompt_heading)
    new = read_submissions(path, options, "ignored", prompt_heading)
    named = [trait for trait in traits if not new.is_quiz and new.table.named(trait)]
    if not new.table.of_kind("score") and not named and not new.is_quiz:
        return new
    # One question of a quiz has its own column of marks.
    is_one_trait = len(traits) <= 1 or new.is_quiz or options.text
    if is_one_trait or named == traits:
        is_named = named == traits and (len(traits) == 1 or not options.text)
        marked = replace(options, score=named if is_named else ())
        new = read_submissions(path, marked, "optional", prompt_heading)
    new.scores_every_row = True
    return new


def _read_more(
    graded: Submissions, path: Path, sheet: str | None, options: ReadOptions
) -> Submissions:
    own = replace(
        options,
        sheet=sheet,
        grades=None,
        join=None,
        reference=None,
        score=(),
        raters=None,
    )
    new = _read_new(path, own, graded.score_headings, graded.prompt_heading)
    prompts = graded.essays["prompt"][graded.graded].unique()
    _match_prompts(new, list(filter(None, prompts)), options)
    if n_unused := graded.ungraded.sum():
        graded.table.notes.append(
            f"{graded.table.name} has {count(n_unused, 'row')} without a score. Only "
            f"{new.table.name} was scored."
        )
    return new


def _match_prompts(new: Submissions, known: list[str], options: ReadOptions) -> None:
    """Spell the new essays' prompts as the graded ones are spelled."""
    prompts, spellings = new.essays["prompt"], {as_key(p): p for p in known}
    if len(options.text) == 1 and as_key(options.text[0]) in spellings:
        new.essays["prompt"] = spellings[as_key(options.text[0])]  # one of a quiz
    elif any(prompts) and known:
        new.essays["prompt"] = prompts.map(lambda p: spellings.get(as_key(p), p))
    elif len(known) > 1:
        raise ValueError(
            f"The grader knows {len(known)} prompts, but {new.table.name} has no "
            "column of prompts. Add one, and name it with --prompt."
        )
    elif known:
        new.essays["prompt"] = known[0]
    elif prompts.nunique() > 1:
        new.table.notes.append(
            f"{new.table.name} has {prompts.nunique()} prompts, but the grader learned "
            "from one. All were scored as answers to that one."
        )
