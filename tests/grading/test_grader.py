import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, KFold

from sklearn_lsa import EssayGrader, LSAVectorizer
from sklearn_lsa.grading import essays
from sklearn_lsa.grading.model import regressor
from sklearn_lsa.metrics import quadratic_weighted_kappa, qwk_scorer

UNRELATED = (
    "Medieval cathedrals demanded generations of masons, glaziers and carpenters. "
    "Flying buttresses transferred enormous loads onto outer piers. Guilds guarded "
    "their geometric secrets jealously, training apprentices over seven winters. "
    "Bishops financed construction through relics, pilgrimages and market tolls. "
    "Quarried limestone travelled downstream aboard shallow wooden barges."
)


def test_unseen_essays_are_scored_like_the_labels(grader, heart, unseen):
    assert quadratic_weighted_kappa(heart.scores[110:], grader.predict(unseen)) > 0.85


def test_shuffled_scores_leave_nothing_to_find(heart):
    scores = np.random.default_rng(0).permutation(heart.scores)
    held_out = EssayGrader().fit(heart.essays, scores).held_out_scores_
    assert abs(quadratic_weighted_kappa(scores, held_out)) < 0.2


def test_an_essays_own_mark_has_no_part_in_the_blend_that_scores_it(monkeypatch):
    rng, seen = np.random.default_rng(0), []
    fit_shares = regressor.fit_shares

    def record(votes, targets, weights, n_ridges):
        seen.append((weights > 0, fit_shares(votes, targets, weights, n_ridges), votes))
        return seen[-1][1]

    monkeypatch.setattr(regressor, "fit_shares", record)
    features = {
        "wording": sparse.csr_array(rng.integers(2, size=(40, 30), dtype=np.int32)),
        "meaning": rng.normal(size=(40, 3)),
        "form": rng.normal(size=(40, 10)),
        "measures": np.empty((40, 0)),
    }
    model, targets = regressor.EssayRegressor(), rng.normal(size=(40, 1))
    held_out, _ = model.fit_predict(features, targets, np.ones(40), np.ones(40))
    for essay, score in enumerate(held_out - model.means_):
        ((shares, votes),) = [(s, v) for used, s, v in seen if not used[essay]]
        assert_allclose(score, votes[:, essay, 0] @ shares)


def test_twins_do_not_stand_in_for_each_other(heart):
    scores = np.random.default_rng(0).permutation(heart.scores)
    twins = [f"<p> {text}</p>" for text in heart.essays]
    alone = EssayGrader().fit(heart.essays, scores)
    grader = EssayGrader().fit(heart.essays + twins, np.tile(scores, 2))
    assert_allclose(grader.held_out_scores_[150:], alone.held_out_scores_)


def test_a_score_does_not_depend_on_the_batch(grader, unseen, monkeypatch):
    together = grader.predict(unseen)
    assert_allclose([grader.predict([text])[0] for text in unseen], together)
    monkeypatch.setattr(essays, "_ESSAYS_PER_BATCH", 7)
    assert_allclose(grader.predict(unseen), together)


def test_the_order_of_training_rows_does_not_matter(grader, heart, unseen):
    backwards = EssayGrader().fit(heart.essays[109::-1], heart.scores[109::-1])
    assert_allclose(backwards.predict(unseen), grader.predict(unseen))


def test_landmarks_keep_the_scores(grader, heart, unseen, monkeypatch):
    for module in "training", "model.regressor", "features.wording":
        monkeypatch.setattr(f"sklearn_lsa.grading.{module}.MAX_LANDMARKS", 80)
    fewer = EssayGrader().fit(heart.essays[:110], heart.scores[:110])
    gaps = np.abs(fewer.predict(unseen) - grader.predict(unseen))
    assert 0 < gaps.mean() < 0.15


@pytest.mark.parametrize("text", ["", " \n", "?!", "zxq vbnk", "\ud800"])
def test_nothing_to_count_gets_the_lowest_score_and_a_flag(grader, text):
    assert grader.predict([text]) == 1
    assert grader.assess([text])["needs_review"].all()


def test_stuffing_with_punctuation_earns_nothing(grader, unseen):
    stuffed = grader.predict([text.replace(" ", ", ") + "!" * 500 for text in unseen])
    assert stuffed.mean() - grader.predict(unseen).mean() < 0.05


@pytest.mark.parametrize(("step", "origin"), [(1, 0), (2, 0), (0.5, -3), (40, 200)])
def test_assess_uses_the_raters_steps(heart, unseen, step, origin):
    scores = origin + step * heart.scores
    found = EssayGrader().fit(heart.essays[:110], scores[:110]).assess(unseen)
    assert np.isin(found[["score", "low", "high"]], scores).all()
    assert found["score"].between(found["low"], found["high"]).all()
    assert (
        np.mean((found["low"] <= scores[110:]) & (scores[110:] <= found["high"])) > 0.8
    )


def test_assess_keeps_the_index(grader, unseen):
    texts = pd.Series(unseen[:3], index=["c", "a", "b"])
    assert grader.assess(texts).index.tolist() == ["c", "a", "b"]


def test_explain_shows_neighbours_uncounted_text_and_missing_words(grader, heart):
    text = "The heart pumps blood around the body and it has four chambers."
    explanation = grader.explain(f"{text} {UNRELATED}")
    nearest = explanation.nearest
    assert nearest["text"].tolist() == [heart.essays[row] for row in nearest["row"]]
    assert_allclose(nearest["score"], heart.scores[nearest["row"]])
    assert " ".join(explanation.not_counted["sentence"]) == UNRELATED
    assert "lungs" in set(explanation.missing["word"])
    assert "blood" not in set(explanation.missing["word"])
    assert "Not counted (off topic): Medieval" in repr(explanation)


def test_explain_an_empty_essay(grader):
    explanation = grader.explain("")
    assert explanation.score == pytest.approx(explanation.contributions.sum()) == 1
    assert explanation.sentences.empty
    assert explanation.nearest.empty


@pytest.mark.parametrize("kind", ["frozen", "sparse"])
def test_other_spaces_serve(heart, unseen, kind):
    textbook = FrozenEstimator(LSAVectorizer().fit(heart.passages))
    grader = EssayGrader(textbook if kind == "frozen" else TfidfVectorizer())
    grader.fit(heart.essays[:110], heart.scores[:110])
    assert quadratic_weighted_kappa(heart.scores[110:], grader.predict(unseen)) > 0.85
    assert len(grader.explain(unseen[0]).nearest) == 10


@pytest.mark.parametrize(
    ("vectorizer", "name"),
    [(None, "n_components"), (LSAVectorizer(), "vectorizer__n_components")],
)
def test_dimensions_can_be_searched(heart, vectorizer, name):
    search = GridSearchCV(
        EssayGrader(vectorizer),
        {name: [2, 6]},
        scoring=qwk_scorer,
        cv=KFold(2, shuffle=True, random_state=0),
    ).fit(heart.essays, heart.scores)
    best = search.best_params_[name]
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    assert search.best_estimator_.vectorizer_.n_components_ == best


@pytest.mark.parametrize(
    ("texts", "scores"),
    [
        (["blood", "lungs"], [1, 2]),
        (["the heart", "the heart!", "", "heart the"], [1, 2, 0, 2]),
        (["heart pumps", "heart beats", "lungs fill", "blood flows"], [3, 3, 3, 3]),
        (
            ["心脏泵血。", "心脏跳动，血液流动。", "不知道", "血液流到肺部。"],
            [2, 3, 0, 2],
        ),
    ],
)
def test_tiny_training_sets_give_scores_on_the_scale(texts, scores):
    found = EssayGrader().fit(texts, scores).assess([*texts, "something else"])
    assert found["score"].between(min(scores), max(scores)).all()


def test_score_range_sets_the_lowest_score(heart):
    grader = EssayGrader(score_range=(0, 6)).fit(heart.essays[:30], heart.scores[:30])
    assert grader.predict([""]) == 0


@pytest.mark.parametrize(
    ("texts", "scores", "message"),
    [
        (["a b", "c d"], [1], "2 essays but 1 scores"),
        (["a b", "c d"], [1, np.inf], "Row 1 of y"),
        (["a b", "A  b", ""], [1, 2, 3], "at least 2 different essays"),
        (["a b", "c" * 100_001], [1, 2], "Row 1 of X has 100,001 characters"),
        (["a"] * 200_001, [1], "limit is 200,000"),
        ([], [], "no essays"),
    ],
    ids=["lengths", "missing", "too few", "too long", "too many", "none"],
)
def test_bad_input_is_named(texts, scores, message):
    with pytest.raises(ValueError, match=message):
        EssayGrader().fit(texts, scores)


def test_real_essays(read_data):
    rows = read_data("essays/asap_aes.csv.gz").query("prompt == 5")
    train, test = rows.query("fold < 2"), rows.query("fold == 4")
    found = EssayGrader().fit(train["text"], train["score"]).assess(test["text"])
    assert quadratic_weighted_kappa(test["score"], found["score"]) > 0.78
    assert test["score"].between(found["low"], found["high"]).mean() > 0.87
