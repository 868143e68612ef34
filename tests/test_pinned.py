"""Results on the bundled essays. A figure here changes only if users' scores do."""

from numpy.testing import assert_allclose

from sklearn_lsa import EssayGrader, SemanticSearch, SpanCoverage


def test_grader_predictions_without_trees(heart):
    grader = EssayGrader().fit(heart.essays[:19], heart.scores[:19])
    expected = [3.868, 1.0, 3.544, 3.398, 6.0, 2.583, 3.497, 5.461]
    assert_allclose(grader.predict(heart.essays[110:118]), expected, atol=0.002)


def test_grader_predictions(heart):
    # Trees differ a little between the oldest and the newest libraries.
    grader = EssayGrader().fit(heart.essays[:110], heart.scores[:110])
    assert_allclose(
        grader.predict(heart.essays[110:122]),
        [3.797, 1.0, 3.287, 2.474, 6.0, 3.189, 3.295, 5.322, 1.335, 3.95, 3.288, 1.0],
        atol=0.05,
    )


def test_coverage(heart):
    model = SpanCoverage(heart.expectations).fit(heart.passages)
    expected = [
        [0.346, 0.775, 0.47, 0.696, 0.034, 0.174],
        [0.244, 0.02, 0.024, 0.276, 0.116, 0.137],
        [0.544, 0.462, 0.444, 0.829, 0.253, 0.746],
    ]
    assert_allclose(model.transform(heart.essays[:3]), expected, atol=0.001)


def test_coverage_by_the_span_of_sentences(heart):
    model = SpanCoverage(heart.expectations, unit="sentence").fit(heart.passages)
    expected = [
        [0.368, 0.676, 0.45, 0.588, 0.0, 0.0],
        [0.266, 0.0, 0.0, 0.375, 0.0, 0.0],
        [0.336, 0.482, 0.349, 0.648, 0.271, 0.618],
    ]
    assert_allclose(model.transform(heart.essays[:3]), expected, atol=0.001)


def test_search_results(heart):
    search = SemanticSearch().fit(heart.passages)
    found = search.search("what keeps blood from flowing backwards", 3)
    assert found["document"].tolist() == [13, 6, 0]
    assert_allclose(found["score"], [0.420, 0.290, 0.271], atol=0.001)
