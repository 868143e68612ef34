import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_lsa import (
    AgreementDisplay,
    DimensionCurveDisplay,
    DimensionSearchCV,
    LSAVectorizer,
    SpaceMapDisplay,
)

MODEL = make_pipeline(LSAVectorizer(), Ridge())


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.add_subplot()
    # Text that matplotlib takes for bad mathematics fails only when it is drawn.
    figure.draw_without_rendering()


def test_a_curve_for_each_setting_with_the_best_first(heart, ax):
    grid = {"ridge__alpha": [1e6, 1]}
    X, y = heart.essays[:60], heart.scores[:60]
    search = DimensionSearchCV(MODEL, [20, 2], grid, cv=2, refit=False).fit(X, y)
    display = DimensionCurveDisplay.from_search(search, ax=ax)
    assert [line.get_label() for line in display.lines_] == [
        "alpha=1",
        "alpha=1000000.0",
    ]
    means, spreads = (
        search.cv_results_[f"{s}_test_score"][2:] for s in ("mean", "std")
    )
    assert_allclose(display.lines_[0].get_xydata(), np.column_stack([[2, 20], means]))
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert band.max() == pytest.approx(max(means + spreads))

    again = DimensionCurveDisplay.from_estimator(
        MODEL, X, y, dimensions=[2, 20], cv=2, ax=ax
    )
    assert_allclose(again.lines_[0].get_ydata(), means)


def test_curves_come_from_grid_search_too(heart, ax):
    X, y = heart.essays[:60], heart.scores[:60]
    grid = {"lsavectorizer__n_components": [9, 3]}
    search = GridSearchCV(MODEL, grid, cv=2).fit(X, y)
    line = DimensionCurveDisplay.from_search(search, ax=ax).lines_[0]
    assert_allclose(line.get_ydata(), search.cv_results_["mean_test_score"][::-1])
    search = GridSearchCV(MODEL, {"ridge__alpha": [1]}, cv=2).fit(X, y)
    with pytest.raises(ValueError, match="exactly one n_components"):
        DimensionCurveDisplay.from_search(search)


def test_agreement_is_the_confusion_matrix_with_humans_across(ax):
    y_true, y_pred = [1, 1, 1, 4], [1.2, 2.2, 1.9, 4.6]
    display = AgreementDisplay.from_predictions(y_true, y_pred, ax=ax)
    expected = confusion_matrix(y_true, [1, 2, 2, 4], labels=range(1, 5))
    assert_array_equal(display.counts, expected)
    written = {text.get_position(): text.get_text() for text in ax.texts}
    assert written == {(1, 1): "1", (1, 2): "2", (4, 4): "1"}


def test_a_stray_mark_is_drawn_where_it_is():
    y = np.r_[np.arange(58, 99).repeat(3), 0]
    display = AgreementDisplay(y, y.clip(58))
    assert (display.edges[0], display.counts[0].sum()) == (-0.5, 1)


def test_uneven_and_named_levels_are_the_only_bins(ax):
    uneven = AgreementDisplay([0, 5, 8, 10] * 9, [1, 7.1, 8, 12] * 9)
    assert uneven.counts.diagonal().tolist() == [9, 0, 9, 9]
    levels = ["poor", "$fair$", "good"]
    named = AgreementDisplay(levels, ["poor", "good", "good"], levels=levels).plot(ax)
    assert named.counts.tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 1]]
    assert ax.get_yticklabels()[2].get_text() == "good"


@pytest.mark.parametrize(
    "y", [np.arange(1001), np.random.default_rng(0).normal(size=99), np.full(5, 3)]
)
def test_any_scale_fits_in_the_plot_with_every_essay(y, ax):
    display = AgreementDisplay(y, y).plot(ax)
    assert np.trace(display.counts) == len(y)
    assert len(display.counts) <= 40
    bars = display.plot_distributions(ax.figure.add_subplot()).ax_.containers
    assert [sum(bar.datavalues) for bar in bars] == [len(y), len(y)]


@pytest.mark.parametrize("vectorizer", [LSAVectorizer(20), TfidfVectorizer()])
def test_the_map_shows_direction_and_leaves_out_unknown_words(vectorizer, heart, ax):
    texts = ["lungs", "lungs lungs", "valve", "artery", "zzzz"]
    display = SpaceMapDisplay.from_estimator(
        vectorizer.fit(heart.passages),
        texts,
        labels=[r"$\nonsense$", *texts[1:]],
        color=["_a", r"$\b$", "c", None, "c"],
        ax=ax,
    )
    places = display.coordinates
    assert_allclose(places[0], places[1], atol=1e-9)
    assert np.linalg.norm(places[0] - places[2]) > 0.5
    assert np.isnan(places[4]).all()
    assert len(ax.texts) == len(ax.get_legend().get_texts()) == 4
    assert ax.get_title("right").endswith("1")


def test_the_map_takes_scores_and_degenerate_spaces(ax):
    display = SpaceMapDisplay([[1], [2], [3]], color=[1, 2, np.nan]).plot(ax)
    assert_array_equal(display.coordinates, np.zeros((3, 2)))
    assert len(ax.figure.axes) == 2
    with pytest.raises(ValueError, match="at least two texts"):
        SpaceMapDisplay([[1, 0], [0, 0]])
    with pytest.raises(ValueError, match="2 texts but 1 in color"):
        SpaceMapDisplay(np.eye(2), color=[1])
