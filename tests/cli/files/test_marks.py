import datetime

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklearn_lsa.files.essays import read_submissions
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.notation import write_like


@pytest.fixture
def read(save):
    def read(marks, name="a.csv", **options):
        rows = [["Essay", "Score"], *(["It beats.", mark] for mark in marks)]
        return read_submissions(save(name, rows), ReadOptions(**options), "required")

    return read


@pytest.fixture
def scores_of(read):
    return lambda *marks, **options: read(*marks, **options).scores["score"]


def test_ways_to_write_a_number(scores_of):
    marks = ["0", " 2 ", "2,5", "3.5", "４", "1e0", "−2", "", "-", "Requires grading"]
    assert_array_equal(scores_of(marks), [0, 2, 2.5, 3.5, 4, 1, -2, *[np.nan] * 3])


@pytest.mark.parametrize(
    "form", ["{}/6", "{}.00 / 6", "{},0/6", "{}%", "{} pts", "{} out of 6", "Level {}"]
)
def test_marks_are_written_back_alike(read, form):
    found = read([form.format(n) for n in (4, 3, 4)])
    assert found.scores["score"].tolist() == [4, 3, 4]
    assert write_like(found.examples["score"][""], 5.0) == form.format(5)


@pytest.mark.parametrize(
    "levels",
    [
        ["F", "C-", "C", "B+", "A-", "A"],
        ["Beginning", "Developing", "Proficient", "Advanced"],
        ["Fail", "Pass", "Merit", "Distinction"],
        ["4 - Poor", "3 - Fair", "2 - Good", "1 - Excellent"],
    ],
)
def test_a_plain_order_needs_no_option(scores_of, levels):
    scores = scores_of([*sorted(levels) * 2, levels[0].lower() + " ", ""])
    assert scores.cat.categories.tolist() == levels
    assert scores.cat.codes.tolist()[-2:] == [0, -1]


def test_another_order_is_asked_for(scores_of):
    marks = ["Gold", "Bronze", "silver"]
    with pytest.raises(ValueError, match=r"'Gold', 'Bronze', 'silver'.*--levels"):
        scores_of(marks)
    assert scores_of(marks, levels=["Bronze", "Silver", "Gold"]).cat.codes.tolist() == [
        2,
        0,
        1,
    ]
    with pytest.raises(ValueError, match=r"row 2.*'Gold' is none of --levels"):
        scores_of(marks, levels=["Bronze", "Silver"])
    german = scores_of(["2", "2+", "3", "1-"], levels=["3", "2", "2+", "1-"])
    assert german.cat.codes.tolist() == [1, 2, 0, 3]


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        *(
            ([1, mark], "is not a number")
            for mark in ("B+", "absent", "nan", "inf", "4½", "1_0", True)
        ),
        ([1, datetime.date(2024, 4, 6)], "is a date"),
        (["A", "absent", "B"], "is not like the other marks.*--ungraded"),
        (["4/6", "8/10", "5/6"], "is not out of 6"),
        (["4/6", "67%", "5/6"], "is not out of 6"),
        ([900, "1,000"], "decimals or thousands"),
    ],
)
def test_an_odd_mark_is_named_with_its_row(scores_of, marks, message):
    with pytest.raises(ValueError, match=f"row 3, column 'Score': .*{message}"):
        scores_of(marks, "a.xlsx")


def test_ungraded_marks(scores_of):
    scores = scores_of([1, "Absent", "-1.0", 0], ungraded=["absent", "-1"])
    assert_array_equal(scores, [1, np.nan, np.nan, 0])


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ([1, 0, -1], r"row 4.*--ungraded -1"),
        ([1, 2, 3, 4, 5, 6, 44], r"row 8.*'44' is far above"),
        (range(25), "like row numbers"),
    ],
)
def test_a_likely_slip_stops_the_run_unless_the_scale_allows_it(
    scores_of, marks, message
):
    with pytest.raises(ValueError, match=message):
        scores_of(marks)
    assert_array_equal(scores_of(marks, scale=(-1, 50)), marks)


@pytest.mark.parametrize(
    "marks", [[5, 80, 85, 90], [-2, -1, 0, 1], [1, 2, 70, 80, 90], [200, 240, 800]]
)
def test_unusual_scales_pass(scores_of, marks):
    assert_array_equal(scores_of(marks), marks)


def test_a_score_outside_the_scale(scores_of):
    with pytest.raises(ValueError, match=r"row 3.*'7' is outside --scale 1 6"):
        scores_of([1, 7], scale=(1, 6))
