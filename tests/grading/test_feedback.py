import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_lsa import ContributionDisplay, EssayGrader, agreement_report

WEAK = "The heart pumps blood around the body and it has four chambers."


@pytest.fixture(scope="module")
def grader(heart):
    return EssayGrader().fit(heart.essays[:120], heart.scores[:120])


def test_contributions_sum_to_the_score_from_one_baseline(grader, heart):
    texts = pd.Series([*heart.essays[120:], ""]).rename(str)
    table = grader.contributions(texts)
    assert list(table) == [
        "baseline",
        "length",
        "wording",
        "meaning",
        "form",
        "adjustment",
    ]
    assert table.index.equals(texts.index)
    assert_allclose(table.sum(axis=1), grader.predict(texts))
    assert_allclose(table["baseline"], heart.scores[:120].mean(), atol=0.3)
    assert np.ptp(table["baseline"]) < 1e-9
    # The evidence itself, and not the adjustment, accounts for the scores.
    assert table["adjustment"].abs().median() < 1e-3
    assert table["length"].corr(texts.map(len)) > 0.7


def test_each_column_and_the_reference_get_their_own_credit(heart):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"text": heart.essays, "prompt": ["a", "b"] * 75})
    X = X.assign(bonus=rng.normal(size=150), length=rng.normal(size=150))
    y = pd.DataFrame(
        {"ideas": heart.scores + X["bonus"].round(), "rank": 7 - heart.scores}
    )
    grader = EssayGrader(
        text_column="text",
        prompt_column="prompt",
        feature_columns=["bonus", "length"],
        reference={"a": heart.expectations},
        levels={"rank": [6, 5, 4, 3, 2, 1]},
        language="english",
    ).fit(X[:120], y[:120])
    table, scores = grader.contributions(X[120:]), grader.predict(X[120:])
    for trait, column in zip(y, scores.T, strict=True):
        assert_allclose(table[trait].sum(axis=1), column)
        assert table[trait]["adjustment"].abs().median() < 0.05
    ideas = table["ideas"]
    assert ideas["bonus"].corr(X["bonus"]) > 0.99
    assert ideas["bonus"].std() > 3 * ideas["length (column)"].std()
    assert ((ideas["reference"] != 0) == (X["prompt"][120:] == "a")).all()
    assert table["rank"]["reference"].corr(ideas["reference"]) < -0.99
    assert_allclose(grader.level_probabilities(X[120:])["rank"].sum(axis=1), 1)


def test_risk_and_intervals_come_from_the_probabilities(grader, heart):
    texts = heart.essays[120:]
    chances, found = grader.level_probabilities(texts), grader.assess(texts)
    assert list(chances) == [1, 2, 3, 4, 5, 6]
    tails = np.minimum(
        chances.cumsum(axis=1), chances.iloc[:, ::-1].cumsum(axis=1)[list(chances)]
    )
    inside, outside = [], []
    for row, score, low, high in found[["score", "low", "high"]].itertuples():
        assert found["risk"][row] == pytest.approx(1 - chances[score][row])
        for level in chances:
            (inside if low <= level <= high else outside).append(tails[level][row])
    assert min(inside) > max(outside)


def test_named_levels_name_the_probabilities(heart):
    marks = np.where(heart.scores > 3, "pass", "fail")
    grader = EssayGrader(levels=["fail", "pass"]).fit(heart.essays[:60], marks[:60])
    chances = grader.level_probabilities(heart.essays[60:80])
    assert chances.idxmax(axis=1).tolist() == list(grader.predict(heart.essays[60:80]))


def test_a_sentences_effect_is_what_the_score_loses_without_it(grader):
    good = "The right ventricle sends blood to the lungs, where it picks up oxygen."
    explanation = grader.explain(f"{WEAK} {good}")
    gain = -np.diff(grader.predict([f"{WEAK} {good}", WEAK]))[0]
    assert explanation.sentences["effect"][1] == pytest.approx(gain, abs=0.2)
    assert f"{good}" in str(explanation)
    display = ContributionDisplay.from_estimator(grader, f"{WEAK} {good}")
    widths = [bar.get_width() for bar in display.bars_]
    assert_allclose(widths, explanation.contributions.iloc[1:])


def test_the_report_says_what_drives_the_scores(heart, tmp_path):
    report = agreement_report(EssayGrader(), heart.essays, heart.scores)
    assert report.evidence.sum() == pytest.approx(1)
    assert 0.3 < report.r_at_equal_length < report.metrics["machine"]["r"]
    by_length = np.rint(np.sqrt([len(text.split()) for text in heart.essays]))
    counted = agreement_report(EssayGrader(), heart.essays, by_length)
    assert counted.evidence["length"] > 0.9 > report.evidence["length"]
    report.to_html(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert all(text in page for text in ("Share of wording", "Model card", "0.3.0"))


def test_feedback_is_about_the_students_own_text(grader, heart):
    assert "times as long" in grader.feedback(WEAK).ideas[0]
    pages = grader.feedback_for_all(heart.essays[120:])
    assert 0 < sum("length" in page.kinds for page in pages) < 15
    assert sum(bool(page.strength) for page in pages) > 3
    for text, page in zip(heart.essays[120:], pages, strict=True):
        assert page.strength in text[1:]  # and so never the opening


def misspell(text):
    return re.sub(
        r"\b([a-z]{3})([a-z]{4,})",
        lambda m: f"{m[1]}{'qxz'[len(text) % 3]}{len(text) % 7 * 'k'}{m[2]}",
        text,
        count=5,
    )


@pytest.mark.parametrize("is_penalised", [True, False])
def test_a_step_is_given_only_if_its_measure_predicts_the_marks(heart, is_penalised):
    is_wrong = np.arange(140) % 4 == 0
    texts = [
        misspell(t) if w else t for t, w in zip(heart.essays, is_wrong, strict=False)
    ]
    marks = heart.scores[:140] + is_wrong * (-2 if is_penalised else 1)
    grader = EssayGrader(language="english").fit(texts, marks)
    feedback = grader.feedback(
        f"{heart.essays[141]} Okwudili saw the valvs oxidise becuase of the bloood."
    )
    assert (
        any(step.endswith(": valvs, becuase, bloood.") for step in feedback.ideas)
        == is_penalised
    )


def test_feedback_names_rubric_points(heart):
    grader = EssayGrader(reference=heart.expectations).fit(
        heart.essays[:30], heart.scores[:30]
    )
    point = heart.expectations[3]
    assert not dict(grader.feedback(WEAK).points)[point]
    assert dict(grader.feedback(f"{WEAK} {point}").points)[point]


def test_feedback_names_the_part_of_the_reading_that_stronger_essays_use(
    heart, tmp_path
):
    passage = "William Harvey measured pulses in London."
    is_used = np.arange(150) % 4 > 0
    added = np.where(is_used, " In London, Harvey took pulses.", " That is all I know.")
    texts = [text + more for text, more in zip(heart.essays, added, strict=True)]
    grader = EssayGrader(source=[passage, *heart.passages[:6]])
    grader.fit(texts, heart.scores + 2 * is_used).save(tmp_path / "g")
    feedback = grader.feedback(WEAK)
    assert feedback.reading[0] == passage
    assert EssayGrader.load(tmp_path / "g").feedback(WEAK) == feedback
    assert passage not in grader.feedback(WEAK + added[1]).reading


def test_a_flagged_essay_gets_no_praise_or_advice(grader):
    feedback = grader.feedback(f"{WEAK} " * 6)
    assert (feedback.ideas, feedback.strength) == ([], "")
