"""Give each prompt its rubric or its model answer."""

from typing import Any

from sklearn_lsa.files.documents.rubric import RubricText, read_rubrics
from sklearn_lsa.files.essays import Submissions
from sklearn_lsa.files.messages import listed
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import as_key, quoted


def read_references(found: Submissions, options: ReadOptions) -> dict[str, Any]:
    """Return the grader's ``reference`` and ``question``, if an option names them."""
    if options.rubric:
        rubrics = match_rubrics(
            found, read_rubrics(options.rubric, options), options.one_model
        )
        references: dict[str, Any] = {p: own.points for p, own in rubrics.items()}
        questions = {p: own.question or p for p, own in rubrics.items()}
    elif options.reference:
        references = _read_model_answers(found, options.reference)
        questions = {prompt: prompt for prompt in references}
    else:
        return {}
    return {
        "reference": references.get("", references),
        "question": questions.get("", questions),
    }


def _read_model_answers(found: Submissions, heading: str) -> dict[str, Any]:
    if found.is_quiz:
        raise ValueError("One column cannot serve several questions. Use --rubric.")
    texts = found.table.texts(found.table.require(heading, "--reference"))
    references: dict[str, str] = {}
    for prompt, text in zip(found.essays["prompt"], map(str.strip, texts), strict=True):
        if text and references.setdefault(prompt, text) != text:
            raise ValueError(
                f"Column {heading!r} has several model answers to one question. Keep "
                "one, or name the column of questions with --prompt."
            )
    if not references:
        raise ValueError(f"Column {heading!r} holds no model answer.")
    return references


def match_rubrics(
    found: Submissions, rubrics: dict[str, RubricText], one_for_all: bool
) -> dict[str, RubricText]:
    """Match rubrics by question. A lone one serves a lone prompt, or all if asked."""
    prompts = found.essays["prompt"].unique().tolist()
    if len(rubrics) == 1 and (len(prompts) == 1 or one_for_all):
        return dict.fromkeys(prompts, *rubrics.values())
    matched = {p: rubrics[as_key(p)] for p in prompts if as_key(p) in rubrics}
    others = listed([quoted(prompt) for prompt in prompts if prompt not in matched])
    if not matched:
        raise ValueError(
            f"The rubric's questions are not those of {found.table.name} ({others}). "
            "Make the rubric a table with a Question column, or choose a question with "
            "--text. If one rubric serves all rows, use --one-model."
        )
    if others:
        found.table.notes.append(f"The rubric has no points for {others}.")
    return matched
