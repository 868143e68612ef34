"""The grader gives only the raters' levels, whatever their scale."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from sklearn_lsa import EssayGrader, KNNEssayScorer, LSAVectorizer
from sklearn_lsa.metrics import quadratic_weighted_kappa
from sklearn_lsa.rating_scale import OutlierWarning
from sklearn_lsa.rating_scale.calibration import end_stretches, stretch_ends
from sklearn_lsa.rating_scale.prompt_scales import group_by_marks


def fit(heart, marks, n=90, **options):
    return EssayGrader(**options).fit(heart.essays[:n], marks[:n])


@pytest.mark.parametrize(
    "levels",
    [[0, 0, 5, 5, 8, 10], [1, 2, 2.7, 3.3, 3.7, 4], [0, 0.33, 0.67, 1, 1.33, 1.67]],
)
def test_uneven_levels_are_the_only_scores_and_intervals_hold(heart, levels):
    marks = np.array(levels)[heart.scores - 1]
    found = fit(heart, marks).assess(heart.essays[90:])
    assert np.isin(found[["score", "low", "high"]], levels).all()
    assert np.mean((found["low"] <= marks[90:]) & (marks[90:] <= found["high"])) > 0.8


def test_one_half_mark_makes_no_half_scores(heart):
    marks = heart.scores + 0.5 * (np.arange(150) == 0)
    assert (fit(heart, marks).assess(heart.essays[90:])["score"] % 1 == 0).all()


def test_a_few_marks_out_of_100_allow_any_whole_number(heart):
    marks = 12 * heart.scores + np.random.default_rng(0).integers(12, 28, 150)
    scores = fit(heart, marks, n=30).assess(heart.essays[30:])["score"]
    assert (scores % 1 == 0).all()
    assert set(scores) - set(marks[:30])


def test_a_scale_where_1_is_best_gives_the_mirror_image(heart):
    new = [*heart.essays[90:], "", "zxq vbnk"]
    usual, mirrored = (
        fit(heart, heart.scores),
        fit(heart, 7 - heart.scores, levels=range(6, 0, -1)),
    )
    assert_allclose(mirrored.predict(new), 7 - usual.predict(new))
    found, expected = mirrored.assess(new), usual.assess(new)
    assert_allclose(
        found[["score", "low", "high"]], 7 - expected[["score", "high", "low"]]
    )
    assert_allclose(found["risk"], expected["risk"])
    assert mirrored.feedback(new[1]).ideas == usual.feedback(new[1]).ideas


def test_zeros_for_late_work_are_named_and_do_not_bend_the_model(heart):
    marks = 50.0 + 8 * heart.scores
    late = np.where(np.isin(np.arange(150), [2, 40]), 0, marks)
    with pytest.warns(OutlierWarning, match=r"2 \(0\), 40 \(0\)"):
        grader = fit(heart, late)
    errors = [
        np.abs(model.predict(heart.essays[90:]) - marks[90:]).mean()
        for model in (grader, fit(heart, marks))
    ]
    assert errors[0] < 1.15 * errors[1]


def test_the_direction_is_never_guessed(heart):
    grader, new = fit(heart, 7 - heart.scores), heart.essays[90:]
    assert_allclose(grader.predict(new), 7 - fit(heart, heart.scores).predict(new))
    with pytest.raises(ValueError, match=r"Row 1 of X has nothing.*levels="):
        grader.predict([new[0], "idk"])
    found = grader.assess(["idk", ""])
    assert found["score"].isna().all() and found["needs_review"].all()
    assert "best" not in repr(grader.feedback(new[0]))
    assert fit(heart, 7 - heart.scores, levels=range(1, 7)).predict(["idk"]) == 1


def test_feedback_names_the_best_level_only_if_it_was_given(heart):
    assert fit(heart, heart.scores).feedback("").best_levels == {"score": None}
    assert "(the best is 9)" in repr(
        fit(heart, heart.scores, score_range=(0, 9)).feedback("")
    )


@pytest.mark.parametrize(
    "model", [EssayGrader(), make_pipeline(LSAVectorizer(), KNNEssayScorer())]
)
def test_honest_failing_marks_are_learned_from(heart, model):
    texts, weak = np.array(heart.essays), np.flatnonzero(heart.scores == 1)
    rows = [*np.flatnonzero(heart.scores > 3)[:40], *weak[:2]]
    marks = [*(12 * heart.scores[rows[:-2]] + 25 + np.arange(40) % 4), 38, 42]
    assert model.fit(texts[rows], marks).predict(texts[weak[2:]]).mean() < 60


def test_an_answer_far_shorter_than_any_scored_one_gets_no_confident_mark(heart):
    good = np.flatnonzero(heart.scores > 3)
    grader = EssayGrader(levels=list("BA")).fit(
        np.array(heart.essays)[good], np.where(heart.scores[good] > 4, "A", "B")
    )
    found = grader.assess(["I did not do it.", "The heart pumps blood."])
    assert found["reasons"].str.contains("far shorter").all()
    assert (found["risk"] == 1).all()


@pytest.mark.parametrize("text", ["NO ANSWER", "banana", "it is"])
def test_a_senseless_answer_is_flagged_and_marked_low_with_few_marks(heart, text):
    answers = [
        " ".join(essay.split()[:n]) for n, essay in enumerate(heart.essays[:10], 2)
    ]
    found = EssayGrader().fit(answers, [2, *[4, 5, 5] * 3]).assess([f"{text} so"])
    assert (found["score"][0], found["needs_review"][0]) == (2, True)


@pytest.mark.parametrize("n_levels", [2, 6])
def test_a_level_is_never_clearly_less_likely_than_its_neighbour(heart, n_levels):
    rng = np.random.default_rng(0)
    marks = np.where(rng.random(150) < 0.8, n_levels, rng.integers(1, n_levels, 150))
    grader = fit(heart, marks, n=60)
    (batch,) = grader._fitted.grade(grader._read(heart.essays[60:]), None)
    chances = batch.prompt.traits[""].errors_.chances(batch.scores[""])
    given = grader.assess(heart.essays[60:])["score"].astype(int)
    below, own, above = (
        np.pad(chances, [(0, 0), (1, 1)])[range(90), given + i] for i in (-1, 0, 1)
    )
    assert (np.maximum(below, above) <= own * (1 if n_levels == 2 else 2)).all()


def test_intervals_from_a_few_marks_reach_past_them_unless_the_ends_are_given(heart):
    marks = 12 * heart.scores + np.random.default_rng(0).integers(12, 24, 150)
    low, high = marks[:14].min(), marks[:14].max()
    found = fit(heart, marks, n=14).assess(heart.essays[14:])
    assert found["low"].min() < low and high < found["high"].max() <= 100
    found = fit(heart, marks, n=14, score_range=(low, high)).assess(heart.essays[14:])
    assert (found["low"].min(), found["high"].max()) == (low, high)


def test_named_levels_come_back_as_names(heart):
    names = ["F", "E", "D", "C", "B", "A"]
    grader = fit(heart, np.array(names)[heart.scores - 1], levels=names)
    expected = fit(heart, heart.scores).assess(heart.essays[90:])
    found = grader.assess(heart.essays[90:])
    for column in "score", "low", "high":
        assert_allclose(found[column].cat.codes + 1, expected[column])
    assert repr(grader.explain("")).startswith("Score F (90% interval F to F)")


def test_a_rare_end_of_the_scale_is_brought_within_reach():
    rng = np.random.default_rng(0)
    quality = rng.normal(size=400)
    marks = np.rint(5 + 1.5 * quality).clip(0, 8)
    scores = 5 + 2 * np.tanh(quality)
    stretched = stretch_ends(scores, end_stretches(scores, marks, np.arange(9.0)))
    assert scores.max() < 7.5
    assert 0.4 < np.mean(stretched > 7.5) / np.mean(marks == 8) < 0.6
    assert_allclose(stretched[abs(quality) < 0.9], scores[abs(quality) < 0.9])


def test_the_top_mark_of_real_essays_is_given(read_data):
    rows = read_data("essays/asap_aes.csv.gz").query("prompt == 1")
    grader = EssayGrader().fit(rows["text"][:200], rows["score"][:200])
    scores = grader.assess(rows["text"][200:700])["score"]
    assert 4 <= (scores == 12).sum() <= 2 * (rows["score"][200:700] == 12).sum()
    assert quadratic_weighted_kappa(rows["score"][200:700], scores) > 0.8


def test_prompts_share_a_scale_unless_their_marks_rule_it_out():
    rng = np.random.default_rng(0)
    marks = {name: rng.integers(1, 7, 40) * 1.0 for name in "abcde"}
    marks |= {"few": np.array([3.0, 4]), "percent": rng.integers(40, 99, 40) * 1.0}
    assert group_by_marks(marks) == [[*"abcde", "few"], ["percent"]]
    marks = {"a": marks["a"], "b": marks["b"].clip(max=4), "few": marks["few"]}
    assert group_by_marks(marks) == [["a"], ["b", "few"]]
