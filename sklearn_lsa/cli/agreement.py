"""Say how far a grader agrees with the teacher, to someone who is no statistician."""

import numpy as np

from sklearn_lsa import AgreementReport, EssayGrader
from sklearn_lsa.cli.terminal import print_paragraph
from sklearn_lsa.files.essays import Submissions
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.tables.cells import quoted

_GOOD_CLASS_SIZE = 150


def print_estimate(grader: EssayGrader, found: Submissions) -> None:
    """Report on the held-out scores of one fit, and note which cannot be relied on."""
    essays = found.essays[found.graded]
    report = AgreementReport.from_predictions(
        found.targets,
        grader.held_out_scores_,
        texts=essays["text"],
        ratings=found.ratings[found.graded] if found.ratings is not None else None,
        prompts=essays["prompt"] if essays["prompt"].nunique() > 1 else None,
        levels=grader.levels,
    )
    print_agreement(report, "Scoring each graded essay without its own mark")
    failed = [key for key, part in report.parts.items() if not part.passed]
    if "prompt" in report.summary.index.names:
        prompts = [key[0] if isinstance(key, tuple) else key for key in failed]
        grader.metadata_["unreliable"] = list(dict.fromkeys(prompts))
    elif not report.passed:
        grader.metadata_["unreliable"] = essays["prompt"].unique().tolist()


def print_agreement(report: AgreementReport, method: str) -> None:
    """Print a line for each prompt and trait, and then a paragraph on the whole."""
    if report.parts:
        print()
        for key, (_, part) in zip(report.parts, report.summary.iterrows(), strict=True):
            name = ", ".join(map(quoted, key if isinstance(key, tuple) else [key]))
            figures = "QWK {qwk:.2f} ({qwk_low:.2f} to {qwk_high:.2f}), ".format(**part)
            result = figures + (
                "usable" if report.parts[key].passed else "not reliable"
            )
            result = (
                "too little to judge" if part["outcome"] == "not judged" else result
            )
            print(f"{name}: {count(part['n'], 'graded essay')}, {result}")
    exact, adjacent = report.metrics["machine"][["exact", "adjacent"]]
    kappas = report.metrics.loc["qwk"]
    low, high = (ends["machine"]["qwk"] for ends in (report.low, report.high))
    sentences = []
    if not np.isnan(exact):
        # On a scale of right and wrong, every score is within one step.
        has_steps = np.max(report.predictions["human"].nunique()) > 2
        near = f" and was within one step for {adjacent:.0%}" * bool(has_steps)
        sentences.append(f"{method}, the machine gave your score to {exact:.0%}{near}.")
    if not np.isnan(kappas["machine"]):
        sentences.append(
            f"{'Mean agreement' if report.parts else 'Agreement'} (QWK) is "
            f"{kappas['machine']:.2f}, likely between {low:.2f} and {high:.2f}; 1 is "
            "perfect and 0 is chance."
        )
    if "raters" in kappas:
        sentences.append(
            f"The raters agree with each other at {kappas['raters']:.2f}, and with "
            f"the machine at {kappas['machine_vs_rater']:.2f}."
        )
    print_paragraph(" ".join(sentences))
    print_paragraph(_conclusion(report))


def _conclusion(report: AgreementReport) -> str:
    """Say whether to use the scores, and what to do next."""
    parts = list(report.parts.values()) or [report]
    failed = [part for part in parts if not part.passed]
    n_graded = min(len(part.predictions) for part in failed or parts)
    if failed or not report.passed:
        some = ' where it says "not reliable" or "too little"' * (
            0 < len(failed) < len(parts)
        )
        is_unproven = all(part.outcome != "missed" for part in failed or [report])
        why = (
            "there are too few graded essays to show that it agrees with you"
            if is_unproven
            else "it does not mark as you do"
        )
        step = (
            f"Grade more (at best {_GOOD_CLASS_SIZE} a question), and run this again."
            if n_graded < _GOOD_CLASS_SIZE
            else "Grade these essays yourself."
        )
        return f"Do not rely on its scores{some}: {why}. {step}"
    doubt = ", though more graded essays would make that surer" * (
        report.outcome != "met"
    )
    return (
        f"Its scores are close enough to yours to use{doubt}. Next, read the essays "
        "marked needs_review, and then those with the highest risk."
    )
