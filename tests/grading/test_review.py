"""Risk, drift, choosing essays, explanations and feedback."""

import numpy as np
import pandas as pd
import pytest

from sklearn_lsa import EssayGrader, choose_essays_to_grade

WEAK = "The heart pumps blood around the body and it has four chambers."


@pytest.fixture(scope="module")
def grader(heart):
    return EssayGrader().fit(heart.essays[:90], heart.scores[:90])


def test_risk_is_highest_near_a_boundary_between_levels(grader, heart):
    found, scores = grader.assess(heart.essays[90:]), grader.predict(heart.essays[90:])
    offsets = np.abs(scores - found["score"])
    assert found["risk"].between(0, 1).all()
    assert (
        found["risk"][offsets > 0.35].mean()
        > found["risk"][offsets < 0.15].mean() + 0.1
    )


def test_drift_is_quiet_on_more_of_the_same(grader, heart):
    assert not grader.drift(heart.essays[90:]).drifted


def test_drift_notices_a_stronger_cohort(grader, heart):
    drift = grader.drift(np.array(heart.essays[90:])[heart.scores[90:] > 3])
    assert drift.drifted
    assert "Drift: score up by" in repr(drift)


def test_drift_notices_other_text(grader, heart):
    measures = grader.drift([text[::-1] for text in heart.essays[90:]]).measures
    assert measures.set_index("measure")["drifted"]["unknown words"]


def test_drift_allows_for_the_number_of_its_tests(heart):
    X = pd.DataFrame({"text": heart.essays, "prompt": ["a", "b"] * 75})
    grader = EssayGrader(text_column="text", prompt_column="prompt")
    grader.fit(X[:60], heart.scores[:60])
    new = X[60:][heart.scores[60:] > 2]
    both = grader.drift(new).measures.query("prompt == 'a'")["p_value"]
    alone = grader.drift(new.query("prompt == 'a'")).measures["p_value"]
    assert 0 < both.iloc[0] < 1
    assert both.iloc[0] == pytest.approx(2 * alone.iloc[0])


def test_drift_names_a_prompt_without_scored_essays(heart):
    X = pd.DataFrame({"text": heart.essays, "prompt": ["a", "b"] * 75})
    grader = EssayGrader(text_column="text", prompt_column="prompt")
    grader.fit(X[:60], heart.scores[:60])
    assert not grader.drift(X[60:]).drifted
    assert "prompt c: too few scored" in repr(grader.drift(X[60:].replace("b", "c")))


def test_chosen_essays_span_the_scale_and_skip_copies_and_blanks(heart):
    texts = ["", *heart.essays, *heart.essays[:50]]
    chosen = choose_essays_to_grade(texts, 15)
    assert len({texts[row] for row in chosen} - {""}) == 15
    scores = np.concatenate([[1], heart.scores, heart.scores[:50]])[chosen]
    assert (scores.min(), scores.max()) == (1, 6)
    assert abs(scores.mean() - heart.scores.mean()) < 0.3
    assert np.ptp(scores[:3]) >= 2
    reversed_choice = choose_essays_to_grade(texts[::-1], 15)
    assert [texts[-1 - row] for row in reversed_choice] == [
        texts[row] for row in chosen
    ]


def test_every_essay_can_be_chosen_but_no_more():
    assert sorted(choose_essays_to_grade(["a b", "", "a b", "c"], 4)) == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="only 1 essays"):
        choose_essays_to_grade(["a"], 2)


def test_explain_says_why_a_neighbour_has_another_score(grader, heart):
    n_explained = 0
    for text in heart.essays[90:110]:
        explanation = grader.explain(text)
        gaps = explanation.nearest["score"] - explanation.score
        for gap, why in zip(gaps, explanation.differences, strict=True):
            expected = (
                "" if gap == 0 else f"It scored {'better' if gap > 0 else 'worse'}"
            )
            assert why.partition(":")[0] == expected
        n_explained += repr(explanation).count("It scored")
    assert n_explained


def test_feedback_says_what_was_not_counted(grader, heart):
    text = heart.essays[91]
    feedback = grader.feedback(f"Name: A. Student\nDate: 3/5/2026\n{text} {text}")
    assert {reason for _, reason in feedback.not_counted} == {"heading", "repeated"}
    assert "repeated" not in str(feedback)


def test_feedback_for_all_is_feedback_for_each(grader, heart):
    texts = [heart.essays[91] * 2, "", WEAK]
    assert grader.feedback_for_all(texts) == list(map(grader.feedback, texts))


def test_one_students_drafts_give_no_ideas_to_others(heart):
    best = heart.essays[np.argmax(heart.scores)]
    drafts = [f"{best} Zebulon Quill knows it. Draft {n}." for n in range(6)]
    grader = EssayGrader().fit(
        heart.essays[:40] + drafts, [*heart.scores[:40], *[6] * 6]
    )
    assert "zebulon" not in str(grader.feedback(best.replace("heart", "pump")[:200]))
    assert "zebulon" not in set(grader.explain(best).missing["word"])
