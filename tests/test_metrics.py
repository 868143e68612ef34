import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.metrics import cohen_kappa_score

from sklearn_lsa import metrics
from sklearn_lsa.metrics import PairedScores, prmse, weighted_prmse

nan = np.nan
MEASURES = [
    metrics.quadratic_weighted_kappa,
    metrics.exact_agreement,
    metrics.adjacent_agreement,
    metrics.standardized_mean_difference,
]
RATINGS = np.array(
    [[1, 3, 4, 5, 2, 6, 3], [2, 3, nan, 6, nan, 4, nan], [nan, 4, nan, 5, 1, nan, nan]]
).T
PREDICTIONS = np.array([1.8, 2.9, 4.6, 4.8, 2.4, 5.1, 1.2])


def all_measures(ratings, predictions):
    paired = [measure(ratings[:, 0], predictions) for measure in MEASURES]
    return [*paired, prmse(ratings, predictions)]


def score(scorer, y_true, y_pred):
    """Call a scorer on a model that predicts ``y_pred``."""
    identity = LinearRegression().fit([[0], [1]], [0, 1])
    return scorer(identity, np.reshape(y_pred, (-1, 1)), y_true)


def test_agrees_with_rsmtool_12_on_three_raters():
    expected = [0.839228015, 0.428571429, 0.857142857, -0.104149167, 0.923699666]
    assert_allclose(all_measures(RATINGS, PREDICTIONS), expected, atol=1e-9)


@pytest.fixture(scope="module")
def asap(read_data):
    return read_data("essays/asap_aes.csv.gz")


@pytest.mark.parametrize(
    ("prompt", "expected", "with_a_quarter_rated_twice"),
    [
        (1, [0.74938756, 0.61245093, 0.98485698, 0.12368111, 0.69986263], 0.70888367),
        (4, [0.70361319, 0.58239278, 0.96726862, 0.11148887, 0.48712160], 0.47595098),
        (8, [0.49176485, 0.11756570, 0.33333333, 0.06598941, -0.07388551], -0.02406271),
    ],
)
def test_agrees_with_rsmtool_12_on_asap(
    asap, prompt, expected, with_a_quarter_rated_twice
):
    essays = asap[asap["prompt"] == prompt]
    ratings = np.array(essays[["rater1", "rater2"]], dtype=float)
    root = np.sqrt([len(text.split()) for text in essays["text"]])
    predicted = (root - root.mean()) / root.std() * ratings.std() + ratings.mean() + 0.1
    assert_allclose(all_measures(ratings, predicted), expected, rtol=0, atol=1e-8)
    ratings[np.arange(len(ratings)) % 4 > 0, 1] = nan
    assert abs(prmse(ratings, predicted) - with_a_quarter_rated_twice) < 1e-8


def test_kappa_is_cohens_when_every_level_is_listed():
    for a, b in np.random.default_rng(0).integers(7, size=(10, 2, 12)):
        expected = cohen_kappa_score(a, b, labels=range(7), weights="quadratic")
        assert metrics.quadratic_weighted_kappa(a, b) == pytest.approx(expected)


def test_an_unused_level_keeps_its_distance():
    kappa = metrics.quadratic_weighted_kappa([1, 2, 4, 4], [2, 1, 4, 2])
    assert round(kappa, 2) == 0.52


@pytest.mark.parametrize(("factor", "shift"), [(0.5, 0), (40, 0), (1, -4), (1, 1e8)])
def test_no_measure_depends_on_the_units(factor, shift):
    moved = all_measures(RATINGS * factor + shift, PREDICTIONS * factor + shift)
    assert_allclose(moved, all_measures(RATINGS, PREDICTIONS), rtol=1e-6)


def test_thirds_typed_with_two_digits_agree_exactly():
    assert metrics.exact_agreement([0, 0.33, 0.67, 1], [0, 1 / 3, 0.7, 0.9]) == 1


def test_undefined_measures_are_nan_without_a_warning():
    continuous = np.random.default_rng(0).normal(size=30)
    assert np.isnan(metrics.exact_agreement(continuous, continuous))
    assert np.isnan(metrics.quadratic_weighted_kappa([0.1] * 7, [0.1] * 7))
    assert np.isnan(metrics.standardized_mean_difference([0.1] * 7, [0.3] * 7))
    assert np.isnan(metrics.standardized_mean_difference([1], [2]))
    assert np.isnan(prmse([1, 2, 3], [1, 2, 3]))
    assert np.isnan(prmse([[1, 5], [5, 1], [3, 3]], [3, 3, 3]))


def test_prmse_recovers_the_true_share_from_noisy_raters():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=20_000)
    ratings = truth[:, np.newaxis] + rng.normal(size=(20_000, 2))
    ratings[5_000:, 1] = nan
    predictions = truth + rng.normal(scale=0.5, size=20_000)
    assert prmse(ratings, predictions) == pytest.approx(0.75, abs=0.04)


def test_prmse_leaves_out_an_essay_without_a_rating():
    padded = prmse([*RATINGS, [nan] * 3], [*PREDICTIONS, 100])
    assert padded == pytest.approx(prmse(RATINGS, PREDICTIONS))


def test_weights_count_as_repeated_essays():
    weights = np.array([[2, 0, 1, 3, 0, 1, 1], [1, 1, 0, 0, 4, 2, 0]])
    pair = PairedScores(RATINGS[:, 0], PREDICTIONS, weights)
    prmses = weighted_prmse(RATINGS, PREDICTIONS, weights)
    for sample, counts in enumerate(weights):
        ratings, predicted = RATINGS.repeat(counts, axis=0), PREDICTIONS.repeat(counts)
        kappa, _, _, smd, expected_prmse = all_measures(ratings, predicted)
        r = np.corrcoef(ratings[:, 0], predicted)[0, 1]
        rmse = np.sqrt(np.mean((ratings[:, 0] - predicted) ** 2))
        found = [pair.kappa(), pair.smd(), prmses, pair.correlation(), pair.rmse()]
        assert_allclose(
            np.array(found)[:, sample], [kappa, smd, expected_prmse, r, rmse]
        )


def test_scorers_round_to_the_raters_step():
    y_true, y_pred = [1, 1.5, 3, 4], [1.1, 1.6, 2.4, 2.9]
    rounded = [1, 1.5, 2.5, 3]
    kappa = metrics.quadratic_weighted_kappa(y_true, rounded)
    smd = metrics.standardized_mean_difference(y_true, rounded)
    assert score(metrics.qwk_scorer, y_true, y_pred) == kappa
    assert score(metrics.exact_agreement_scorer, y_true, y_pred) == 0.5
    assert score(metrics.adjacent_agreement_scorer, y_true, y_pred) == 0.75
    assert score(metrics.smd_scorer, y_true, y_pred) == smd < 0
    assert score(metrics.smd_scorer, y_true, np.add(y_true, 1)) < 0


def test_a_small_fold_without_a_level_does_not_round_it_away():
    y_true, y_pred = [2, 4, 4, 2], [2.9, 3.1, 4, 2]
    expected = metrics.quadratic_weighted_kappa(y_true, [3, 3, 4, 2])
    assert score(metrics.qwk_scorer, y_true, y_pred) == expected < 1
    assert score(metrics.exact_agreement_scorer, y_true, y_pred) == 0.5


def test_a_named_step_overrules_the_scores():
    assert metrics.rounded_kappa([1, 2], [1.4, 2]) == 1
    assert metrics.rounded_kappa([1, 2], [1.4, 2], step=0.5) < 1
    with pytest.raises(ValueError, match="step must be"):
        metrics.rounded_kappa([1, 2], [1, 2], step=-1)


@pytest.mark.parametrize("measure", MEASURES)
def test_bad_scores_are_refused(measure):
    with pytest.raises(ValueError, match="3 scores and y_pred has 2"):
        measure([1, 2, 3], [1, 2])
    with pytest.raises(ValueError, match="Row 1 of y_pred"):
        measure([1, 2], [1, nan])
    with pytest.raises(ValueError, match="at least one"):
        measure([], [])
