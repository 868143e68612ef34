import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_lsa import (
    AgreementReport,
    DimensionSearchCV,
    EssayGrader,
    KNNEssayScorer,
    LSAVectorizer,
    agreement_report,
    metrics,
)
from sklearn_lsa.report.subgroups import check_subgroups, subgroup_table
from sklearn_lsa.report.verdict import ALPHA, check_limits

report_on = AgreementReport.from_predictions
RIDGE = make_pipeline(TfidfVectorizer(), Ridge())


def marks(n, noise=0.5, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(1, 7, n).astype(float)
    return y, y + rng.normal(0, noise, n)


def test_a_model_gains_nothing_from_seeing_each_row_twice(heart):
    y = np.random.default_rng(0).permutation(heart.scores)
    memorizer = make_pipeline(TfidfVectorizer(), KNeighborsRegressor(1))
    report = agreement_report(memorizer, [*heart.essays] * 2, np.tile(y, 2))
    assert report.metrics.loc["qwk", "machine"] < 0.2
    assert "copies kept together" in report.notes[1]


def test_the_order_of_rows_changes_no_figure(heart):
    table = pd.DataFrame({"X": heart.essays, "y": heart.scores})[:60]
    table = pd.concat([table, table[:10].assign(X="I do not know")], ignore_index=True)
    table["room"], table["guess"] = np.arange(70) % 3, marks(70)[1]
    # Stochastic gradient descent depends on the order of its training rows.
    model = make_pipeline(TfidfVectorizer(), SGDRegressor(random_state=0, tol=0.1))
    for make in (
        lambda t: agreement_report(model, t["X"], t["y"], subgroups=t["room"], cv=3),
        lambda t: report_on(t["y"], t["guess"], subgroups=t["room"]),
    ):
        first, second = make(table), make(table.sample(frac=1, random_state=0))
        for name in "metrics", "low", "high", "checks", "subgroups":
            assert_frame_equal(getattr(first, name), getattr(second, name))


@pytest.mark.parametrize(
    ("n", "noise", "outcome", "start"),
    [
        (150, 1.5, "unsure", "Unsure: "),
        (900, 0.5, "met", "The machine meets"),
        (150, 5, "missed", "The machine misses"),
    ],
)
def test_the_verdict_leads_with_doubt_near_a_limit(n, noise, outcome, start):
    report = report_on(*marks(n, noise))
    assert report.outcome == outcome
    assert report.verdict.startswith(start)


@pytest.mark.parametrize(("bias", "essays_each"), [(0, 1), (0.5, 1), (0, 3)])
def test_random_subgroups_fail_no_more_often_than_the_tests_level(bias, essays_each):
    alarms = []
    for seed in range(100):
        students = np.arange(120) // essays_each
        y, machine = (scores[students] for scores in marks(120, 1, seed))
        rooms = np.random.default_rng(seed + 1000).integers(4, size=120)[students]
        essays = pd.DataFrame({"human": y, "machine": machine + bias, "rounded": y})
        essays = essays.assign(weight=1.0, cluster=students)
        table = subgroup_table(essays, check_subgroups(rooms, 120))
        alarms.append("missed" in set(check_limits(None, None, table, ALPHA)["result"]))
    assert np.mean(alarms) <= 0.08


def test_bias_that_rounding_hides_is_found():
    y, group = marks(120)[0], np.arange(120) % 2
    report = report_on(y, y + np.where(group, 0.4, -0.4), subgroups=group)
    assert report.metrics.loc["exact", "machine"] == 1
    assert report.checks["result"].tolist()[-2:] == ["missed", "missed"]
    assert (report.passed, report.outcome) == (False, "missed")


def test_a_gap_that_may_be_chance_is_unsure_and_does_not_fail():
    report = report_on(*marks(120, 1), subgroups=np.arange(120) % 8)
    assert "unsure" in set(report.checks["result"])
    assert report.passed
    assert report.verdict.startswith("Unsure")


def test_a_small_subgroup_that_escapes_rare_large_errors_is_no_bias():
    y, rows = marks(120)[0], np.arange(120)
    machine = y - 0.25 + 1.5 * ((rows >= 10) & (rows % 5 == 0))
    report = report_on(y, machine, subgroups=rows < 10)
    assert report.checks.loc["SMD for subgroup = True", "result"] == "unsure"


class Flagger(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)

    def assess(self, X):
        return pd.DataFrame({"needs_review": X[:, 0] < 10})


@pytest.mark.parametrize(
    "model",
    [
        Flagger(),
        make_pipeline(FunctionTransformer(), Flagger()),
        GridSearchCV(make_pipeline(Flagger()), {}, cv=2),
    ],
)
def test_flag_rates_are_reported_by_subgroup(model):
    X = np.arange(40.0)[:, np.newaxis]
    report = agreement_report(model, X, marks(40)[0], subgroups=X[:, 0] < 20, cv=2)
    assert report.subgroups["flag_rate"].tolist() == [0, 0.5]
    assert "50.0%" in str(report)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("kind", ["ours", "grid", "inside a pipeline"])
def test_a_searchs_inner_folds_get_the_groups(heart, kind, routing):
    X, seen = heart.essays[:30], []
    group_of = {text: f"student {n // 3}" for n, text in enumerate(X)}

    class Spy(GroupKFold):
        def split(self, X, y=None, groups=None):
            seen.append(list(groups) == [group_of[text] for text in X])
            return super().split(X, y, groups)

    model = make_pipeline(LSAVectorizer(2), Ridge())
    search = DimensionSearchCV(model, [2], cv=Spy(2))
    if kind != "ours":
        search = GridSearchCV(model, {}, cv=Spy(2))
    if kind == "inside a pipeline":
        search = make_pipeline(FunctionTransformer(), search)
    with config_context(enable_metadata_routing=routing):
        groups = list(group_of.values())
        agreement_report(search, X, heart.scores[:30], groups=groups, cv=2)
    assert seen == [True, True]


def test_pandas_and_arrow_containers_read_as_lists_do(heart):
    pa = pytest.importorskip("pyarrow")
    X, y, rooms = list(heart.essays[:30]), heart.scores[:30], ["a", "b"] * 15
    expected = agreement_report(RIDGE, X, y, subgroups={"room": rooms}, cv=2)
    for texts, labels in [
        (pd.Series(X).values, pa.table({"room": rooms})),
        (pd.Index(X), pd.Index(rooms, name="room")),
        (pa.array(X), {"room": pa.chunked_array([rooms])}),
        (pa.table({"essay": X})["essay"], {"room": pd.Series(rooms).values}),
    ]:
        assert str(agreement_report(RIDGE, texts, y, None, labels, cv=2)) == str(
            expected
        )
    model = make_pipeline(LSAVectorizer(5), Ridge())
    table = agreement_report(model, pa.table({"essay": X}), pa.array(y), cv=2)
    assert str(table) == str(agreement_report(model, X, y, cv=2))


def test_where_one_is_best_the_report_is_the_mirror_image(heart):
    y, guess = heart.scores, heart.scores + marks(150)[1] - marks(150)[0]
    usual = report_on(y, guess, texts=heart.essays)
    mirror = report_on(7 - y, 7 - guess, texts=heart.essays, levels=range(6, 0, -1))
    assert_frame_equal(mirror.metrics, usual.metrics)
    assert "from 6 (worst) to 1" in mirror.notes[0]


def test_a_report_never_reverses_a_scale_by_itself(heart):
    report = report_on(7 - heart.scores, 7.6 - heart.scores, texts=heart.essays)
    assert report.metrics["machine"]["smd"] > 0
    assert "(worst)" not in report.notes[0]
    assert "pass levels" in " ".join(report.notes)


def test_ten_right_predictions_prove_little():
    report = report_on([1, 2, 3, 4, 5] * 2, [1, 2, 3, 4, 5] * 2)
    assert report.low["machine"]["qwk"] < 0.7
    assert (report.passed, report.outcome) == (False, "unsure")


def test_uneven_levels_are_adjacent_to_their_neighbours():
    report = report_on([0, 5, 8, 10] * 10, [4, 7.1, 9.5, 12] * 10)
    assert report.predictions["rounded"][:4].tolist() == [5, 8, 10, 10]
    assert report.metrics["machine"][["exact", "adjacent"]].tolist() == [0.25, 1]


def test_named_levels_give_the_figures_of_their_positions(heart, tmp_path):
    X, y, names = heart.essays[::2], heart.scores[::2], np.array(list("FEDCBA"))
    named = names[y.astype(int) - 1]

    def run(y, **params):
        model = make_pipeline(LSAVectorizer(10), KNNEssayScorer(**params))
        return agreement_report(model, X, y, np.column_stack([y, y]), cv=2)

    expected = run(y - 1, levels=range(6))
    for report in run(named, levels=names), run(pd.Categorical(named, names, True)):
        assert_frame_equal(report.metrics, expected.metrics)
        assert report.predictions["human"].tolist() == named.tolist()
        assert report.predictions["machine"].equals(expected.predictions["machine"])
    report.to_html(tmp_path / "named.html")
    assert report_on(named, named, levels=names).metrics.loc["qwk", "machine"] == 1


def test_weights_count_in_the_fits_and_in_the_figures():
    y, noisy = marks(80)
    weights = np.arange(80) % 4
    # Rows without weight mislead any model that learns from them.
    X = np.where(weights, noisy, -9 * noisy)[:, np.newaxis]
    model = make_pipeline(FunctionTransformer(), Ridge())
    report = agreement_report(model, X, y, sample_weight=weights)
    repeated = (report.predictions[c].repeat(weights) for c in ("human", "rounded"))
    expected = metrics.quadratic_weighted_kappa(*repeated)
    assert report.metrics.loc["qwk", "machine"] == pytest.approx(expected)
    assert expected > 0.9


def test_a_paired_comparison_sees_what_separate_intervals_cannot():
    y, good = marks(200, 1.2)
    first, second = report_on(y, good), report_on(y, y + 1.15 * (good - y))
    assert first.low.loc["qwk", "machine"] < second.high.loc["qwk", "machine"]
    found = first.compare(second).loc["qwk"]
    gap = (first.metrics - second.metrics).loc["qwk", "machine"]
    assert 0 < found["low"] < found["difference"] == pytest.approx(gap)
    assert first.compare(first).loc["qwk", "difference":].tolist() == [0, 0, 0]
    with pytest.raises(ValueError, match="same essays"):
        first.compare(report_on(y[::-1], good[::-1]))


def test_bias_does_not_cancel_between_scales_that_run_in_opposite_directions():
    y, guess = marks(400, noise=0.2)
    group, prompts = np.tile(["favoured", "other"], 200), np.repeat(["A", "B"], 200)
    guess += 0.4 * (group == "favoured")
    usual = report_on(y, guess, prompts=prompts, subgroups=group)
    mixed = report_on(
        *(np.where(prompts == "B", 7 - scores, scores) for scores in (y, guess)),
        prompts=prompts,
        subgroups=group,
        levels={"A": range(1, 7), "B": range(6, 0, -1)},
    )
    assert mixed.checks["result"]["SMD for subgroup = favoured"] == "missed"
    assert_frame_equal(mixed.subgroups, usual.subgroups)
    assert np.allclose(mixed.checks["value"], usual.checks["value"])


def test_labels_that_read_alike_are_one_subgroup_or_prompt():
    y, guess = marks(120)
    report = report_on(
        y,
        guess,
        subgroups=["F", "F ", " M", "M", " ", None] * 20,
        prompts=["A", "A ", 3, "3"] * 30,
    )
    assert report.subgroups["n"]["subgroup"].to_dict() == {
        "F": 40,
        "M": 40,
        "(missing)": 40,
    }
    assert report.summary["n"].to_dict() == {3: 60, "A": 60}


def test_one_misspelt_column_does_not_mix_up_the_traits():
    y = pd.DataFrame({"ideas": marks(40)[0], "style": marks(40, seed=1)[0]})
    guess = y[["style", "ideas"]].rename(columns={"ideas": "Ideas"})
    assert report_on(y, guess).summary["qwk"].tolist() == pytest.approx([1, 1])
    assert metrics.rounded_kappa(y, guess) == pytest.approx(1)
    numbered = y.set_axis([1, 2], axis=1)
    assert metrics.rounded_kappa(numbered, y.to_numpy()) == pytest.approx(1)


def test_a_scorer_of_one_trait_is_given_each_traits_own_levels(heart):
    X, scores = heart.essays[::3], heart.scores[::3]
    letters = pd.Categorical.from_codes(scores - 1, list("FEDCBA"), ordered=True)
    y = pd.DataFrame({"letter": letters, "number": scores - 1})
    model = make_pipeline(LSAVectorizer(5), KNNEssayScorer())
    machine = agreement_report(model, X, y, cv=2).predictions["machine"]
    assert np.allclose(machine["letter"], machine["number"])


def test_a_graders_settings_may_name_a_lone_trait(heart):
    y = pd.Series(heart.scores[::5], name="ideas")
    grader = EssayGrader(score_range={"ideas": (0, 10)})
    report = agreement_report(grader, heart.essays[::5], y, cv=2)
    assert "from 0 (worst) to 10" in report.notes[0]


def test_a_report_stored_before_there_were_parts_has_a_summary():
    report = report_on(*marks(40))
    stored = object.__new__(AgreementReport)
    stored.__setstate__({k: v for k, v in vars(report).items() if "parts" not in k})
    assert_frame_equal(stored.summary, report.summary)
