"""Traits, prompts, users' measures and weights."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from sklearn_lsa import EssayGrader, LSAVectorizer
from sklearn_lsa.metrics import quadratic_weighted_kappa, qwk_scorer

NAMES = ["poor", "fair", "good"]
BY_PROMPT = {"text_column": "text", "prompt_column": "prompt"}


@pytest.fixture(scope="module")
def traits(heart):
    commas = np.array([text.count(",") for text in heart.essays])
    table = pd.DataFrame(
        {"content": heart.scores * 1.0, "commas": 10.0 * commas.clip(max=4)}
    )
    table.loc[::3, "commas"] = np.nan
    return table


@pytest.fixture(scope="module")
def trait_grader(heart, traits):
    return EssayGrader().fit(heart.essays[:110], traits[:110])


def on_prompts(heart, prompts):
    return pd.DataFrame({"text": heart.essays, "prompt": prompts, "name": "unread"})


def test_each_trait_is_learned_on_its_own_scale(trait_grader, heart, traits):
    predicted, true = trait_grader.predict(heart.essays[110:]), traits[110:]
    for column, trait in enumerate(true):
        rated = true[trait].notna()
        kappa = quadratic_weighted_kappa(true[trait][rated], predicted[rated, column])
        assert kappa > 0.7
    assert trait_grader.held_out_scores_.shape == (110, 2)
    assert trait_grader.score(heart.essays[110:], true[["commas", "content"]]) > 0.6


def test_assess_has_columns_for_each_trait(trait_grader, heart):
    found = trait_grader.assess(heart.essays[110:])
    assert set(found["commas"]) <= {0, 10, 20, 30, 40}
    assert found["content"].between(found["content_low"], found["content_high"]).all()
    assert_allclose(found["risk"], found[["content_risk", "commas_risk"]].mean(axis=1))


def test_explain_and_feedback_name_each_trait(trait_grader, heart):
    found = trait_grader.assess(heart.essays[110:111]).iloc[0]
    expected = {"content": found["content"], "commas": found["commas"]}
    explanation = trait_grader.explain(heart.essays[110])
    assert explanation.score.to_dict() == expected
    assert f"commas {found['commas']:g} (90%" in repr(explanation)
    assert trait_grader.feedback(heart.essays[110]).levels == expected


def test_a_trait_may_have_named_levels(heart):
    named = pd.Categorical.from_codes((heart.scores - 1) // 2, NAMES, ordered=True)
    y = pd.DataFrame({"content": heart.scores, "style": named})
    grader = EssayGrader().fit(heart.essays[:60], y[:60])
    assert (grader.predict(heart.essays[60:])["style"] == named[60:]).mean() > 0.7
    assert qwk_scorer(grader, heart.essays[60:], y[60:]) > 0.7
    assert grader.feedback("").levels == {"content": 1, "style": "poor"}


def test_unrated_essays_are_scored_but_not_learned_from(heart):
    y = np.where(np.arange(80) < 50, heart.scores[:80], np.nan)
    grader = EssayGrader().fit(heart.essays[:80], y)
    expected = EssayGrader().fit(heart.essays[:50], y[:50]).predict(heart.essays[50:80])
    assert_allclose(grader.held_out_scores_[50:], expected)


def test_weights_count_as_copies_and_zero_as_absent(heart):
    weights = np.arange(60) % 3
    weighted = EssayGrader().fit(heart.essays[:60], heart.scores[:60], weights)
    rows = np.repeat(np.arange(60), weights)
    copied = EssayGrader().fit(np.array(heart.essays)[rows], heart.scores[rows])
    unweighted = EssayGrader().fit(heart.essays[:60], heart.scores[:60], weights > 0)
    new = heart.essays[100:]
    assert_allclose(weighted.predict(new), copied.predict(new))
    assert np.abs(weighted.predict(new) - unweighted.predict(new)).mean() > 0.01


def test_a_users_measure_is_learned(heart):
    handwriting = np.random.default_rng(0).integers(5, size=150)
    X, y = pd.DataFrame({"text": heart.essays, "hand": handwriting}), handwriting
    grader = EssayGrader(text_column="text", feature_columns=["hand"])
    assert grader.fit(X[:110], y[:110]).score(X[110:], y[110:]) > 0.9


def test_prompts_keep_their_own_scales(heart):
    is_long = np.arange(150) % 2 == 0
    X = on_prompts(heart, np.where(is_long, "out of 60", "out of 6"))
    y = heart.scores * np.where(is_long, 10, 1)
    grader = EssayGrader(**BY_PROMPT).fit(X[:60], y[:60])
    found = grader.assess(X[60:])
    for prompt in is_long[60:], ~is_long[60:]:
        assert set(found["score"][prompt]) <= set(y[60:][prompt])
        assert quadratic_weighted_kappa(y[60:][prompt], found["score"][prompt]) > 0.8

    new = X[60:].assign(prompt="new")
    with pytest.warns(UserWarning, match="'new' has no marks.* its scale is a guess"):
        grader.predict(new)
    grader.set_params(score_range={"new": (100, 105)}).fit(X[:60], y[:60])
    assert quadratic_weighted_kappa(heart.scores[60:] + 99, grader.predict(new)) > 0.7


def test_small_and_unseen_prompts_borrow_and_get_wider_intervals(heart):
    X = on_prompts(heart, ["a"] * 45 + ["b"] * 45 + ["tiny"] * 3 + ["a"] * 57)
    grader = EssayGrader(**BY_PROMPT).fit(X[:93], heart.scores[:93])
    true, widths = heart.scores[93:], {}
    for prompt in "a", "tiny", "new":
        found = grader.assess(X[93:].assign(prompt=prompt))
        assert quadratic_weighted_kappa(true, found["score"]) > 0.8
        assert np.mean((found["low"] <= true) & (true <= found["high"])) > 0.85
        assert found["reasons"].str.contains("no scored essay on").all() == (
            prompt == "new"
        )
        widths[prompt] = (found["high"] - found["low"]).mean()
    assert widths["new"] > widths["a"]
    assert grader.prompts_ == ["a", "b", "tiny"]


def test_a_new_prompts_own_words_do_not_lower_its_scores(heart):
    def on_prompt(number, text):
        # Each prompt has its own names for the things in it.
        return re.sub(r"\b[a-z]{6,}", lambda word: "qxzjkw"[number] * 2 + word[0], text)

    prompts = np.arange(150) % 5
    X = on_prompts(heart, prompts).assign(
        text=list(map(on_prompt, prompts, heart.essays))
    )
    grader = EssayGrader(**BY_PROMPT).fit(X[:100], heart.scores[:100])
    new = X[100:].assign(
        prompt="new", text=[on_prompt(5, t) for t in heart.essays[100:]]
    )
    assert abs(np.mean(grader.predict(new) - heart.scores[100:])) < 0.25


def test_a_prompt_does_not_borrow_from_one_that_rewards_other_things(heart):
    marked = np.array(["valve" in text for text in heart.essays])
    X = on_prompts(heart, ["usual", "valves"] * 75)
    y = np.where(X["prompt"] == "usual", heart.scores, np.where(marked, 2, 5))
    together = EssayGrader(**BY_PROMPT, score_range=(1, 6)).fit(X[:120], y[:120])
    usual = (X["prompt"] == "usual") & (X.index >= 120)
    assert quadratic_weighted_kappa(y[usual], together.predict(X[usual])) > 0.8


def test_each_prompt_has_its_own_source(heart):
    source = {1: heart.passages[:4], "2": heart.passages[30:]}
    grader = EssayGrader(source=source, **BY_PROMPT)
    grader.fit(on_prompts(heart, [1.0, 2.0] * 75)[:60], heart.scores[:60])
    copied = pd.DataFrame({"text": " ".join(heart.passages[:2]), "prompt": [1, 2]})
    reasons = grader.assess(copied)["reasons"]
    assert reasons.str.contains("copied from the source").tolist() == [True, False]


def test_a_trait_that_a_prompt_lacks_is_not_scored(heart, traits):
    X, y = on_prompts(heart, ["a", "b"] * 75), traits.copy()
    y.loc[X["prompt"] == "b", "commas"] = np.nan
    grader = EssayGrader(**BY_PROMPT).fit(X[:60], y[:60])
    assert_array_equal(np.isnan(grader.predict(X[60:62])), [[0, 0], [0, 1]])
    assert list(grader.feedback(X.iloc[61]).levels) == ["content"]
    assert list(grader.explain(heart.essays[61], prompt="b").score.index) == ["content"]


def test_prompts_are_scored_alike_in_any_order(heart):
    X = on_prompts(heart, [1, 2, 3] * 50)
    forwards = EssayGrader(**BY_PROMPT).fit(X[:45], heart.scores[:45])
    backwards = EssayGrader(**BY_PROMPT).fit(X[44::-1], heart.scores[44::-1])
    assert_allclose(forwards.predict(X[45:]), backwards.predict(X[:44:-1])[::-1])


def test_it_all_works_in_pipelines_and_searches(heart, traits):
    X = on_prompts(heart, ["a", "b"] * 75).assign(minutes=np.arange(150))[:60]
    grader = EssayGrader(LSAVectorizer(3), feature_columns=["minutes"], **BY_PROMPT)
    options = {"scoring": qwk_scorer, "cv": KFold(2, shuffle=True, random_state=0)}
    assert cross_val_score(grader, X, traits[:60], **options).min() > 0.5
    grid = {"essaygrader__vectorizer__n_components": [2, 4]}
    search = GridSearchCV(make_pipeline(grader), grid, **options).fit(X, traits[:60])
    assert search.predict(X[:3]).shape == (3, 2)


@pytest.mark.parametrize(
    ("options", "change", "message"),
    [
        ({"text_column": "essay"}, {}, "no column 'essay'; its columns are"),
        ({"prompt_column": "prompt"}, {}, "Pass text_column"),
        (BY_PROMPT, {"prompt": ["a", None, "a"]}, "Row 1 of X has no prompt"),
        ({"text_column": "text", "feature_columns": ["name"]}, {}, "Row 0 .* 'unread'"),
        ({"text_column": "text", "levels": {"styel": NAMES}}, {}, "key 'styel'"),
    ],
)
def test_bad_columns_are_named(heart, options, change, message):
    with pytest.raises(ValueError, match=message):
        EssayGrader(**options).fit(
            on_prompts(heart, "a")[:3].assign(**change), [1, 2, 3]
        )


def test_traits_that_could_be_confused_are_refused(trait_grader, heart, traits):
    with pytest.raises(ValueError, match="another's name with _low"):
        EssayGrader().fit(heart.essays, traits.set_axis(["a", "a_low"], axis=1))
    with pytest.raises(ValueError, match="but the traits are"):
        trait_grader.score(heart.essays, traits.set_axis(["Commas", "content"], axis=1))


def test_settings_may_name_a_lone_trait(heart, traits):
    grader = EssayGrader(score_range={"content": (0, 9)})
    assert grader.fit(heart.essays[:20], traits[["content"]][:20]).score_range_ == (
        0,
        9,
    )


def test_doubtful_keys_of_settings_are_named(heart):
    X, y = on_prompts(heart, ["Autumn", "0"] * 75)[:20], heart.scores[:20]
    with pytest.warns(UserWarning, match="'autum', which has no essay.*'Autumn'"):
        EssayGrader(source={"autum": "The heart."}, **BY_PROMPT).fit(X, y)
    with pytest.raises(ValueError, match="both a trait and a prompt"):
        EssayGrader(score_range={0: (0, 9)}, **BY_PROMPT).fit(X, np.c_[y, y])
