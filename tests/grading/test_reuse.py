import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import KFold, cross_val_predict

from sklearn_lsa import DimensionSearchCV, EssayGrader, agreement_report
from sklearn_lsa.grading.essays import TokenizedEssays
from sklearn_lsa.grading.reuse import tokenize, tokenize_once


@pytest.fixture
def tokenized(monkeypatch):
    """List every essay that is cleaned and split."""
    seen, from_texts = [], TokenizedEssays.from_texts
    monkeypatch.setattr(
        TokenizedEssays, "from_texts", lambda t: seen.extend(t) or from_texts(t)
    )
    return seen


def test_a_report_splits_each_essay_once_and_scores_as_separate_fits(heart, tokenized):
    X, y, cv = heart.essays[:45], heart.scores[:45], KFold(3)
    report = agreement_report(EssayGrader(), X, y, cv=cv)
    assert sorted(tokenized) == sorted(set(X))
    separate = cross_val_predict(EssayGrader(), X, y, cv=cv)
    assert_allclose(report.predictions["machine"], separate, atol=1e-6)


def test_a_search_splits_each_essay_once(heart, tokenized):
    X, y = heart.essays[:30], heart.scores[:30]
    DimensionSearchCV(EssayGrader(), [2, 3], cv=2, refit=False).fit(X, y)
    assert sorted(tokenized) == sorted(set(X))


def test_other_models_do_not_pay_for_it(heart, tokenized):
    agreement_report(DummyRegressor(), heart.essays[:30], heart.scores[:30])
    assert tokenized == []


def test_texts_that_a_pipeline_changed_are_split_anew(tokenized):
    with tokenize_once(["It pumps.", "It beats."]):
        assert tokenize(["It beats.", "IT PUMPS."]).texts == ["It beats.", "IT PUMPS."]
    tokenize(["It pumps."])
    assert tokenized == ["It beats.", "IT PUMPS.", "It pumps."]
