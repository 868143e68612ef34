import numpy as np
import pandas as pd
import pytest

from sklearn_lsa import LSAVectorizer, SpanCoverage
from sklearn_lsa.text.documents import check_documents, check_text, one_or_many

TEXTS = ["The heart pumps.", "", "n/a"]


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        iter,
        np.array,
        lambda texts: np.array(texts)[:, np.newaxis],
        lambda texts: pd.DataFrame({"essay": texts}),
        lambda texts: pd.Series(texts, index=[9, 9, "a"]),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
        lambda texts: pytest.importorskip("pyarrow").chunked_array([texts]),
        lambda texts: pytest.importorskip("pyarrow").array(texts),
        lambda texts: pytest.importorskip("pyarrow").table({"essay": texts}),
        lambda texts: pytest.importorskip("pyarrow").record_batch({"essay": texts}),
        lambda texts: pd.Series(texts).values,
        lambda texts: pd.Series(texts, dtype="string").array,
        pd.Index,
        lambda texts: dict(enumerate(texts)).values(),
    ],
)
def test_any_one_column_container_gives_its_texts(wrap):
    assert check_documents(wrap(TEXTS)) == TEXTS


@pytest.mark.parametrize(
    ("documents", "error", "message"),
    [
        (pd.DataFrame({"a": TEXTS, "b": TEXTS}), ValueError, r"shape \(3, 2\)"),
        ("one text", TypeError, r"pass \[text\]"),
        (b"one text", TypeError, "one bytes"),
        (set(TEXTS), TypeError, "got set"),
        ({"id": "text"}, TypeError, "got dict"),
        (None, TypeError, "got NoneType"),
        (np.array("one text"), TypeError, "one"),
        ([["split", "words"]], TypeError, "Row 0 of X must be a string, got list"),
    ],
)
def test_other_containers_are_refused(documents, error, message):
    with pytest.raises(error, match=message):
        check_documents(documents)


@pytest.mark.parametrize(
    ("value", "error", "message"),
    [
        (None, ValueError, "missing"),
        (np.nan, ValueError, "missing"),
        (pd.NA, ValueError, "missing"),
        (b"text", TypeError, "Decode"),
        (5, TypeError, "got int"),
    ],
)
@pytest.mark.parametrize("wrap", [list, pd.Series, pd.DataFrame])
def test_a_bad_row_is_named(wrap, value, error, message):
    with pytest.raises(error, match=f"Row 7 of essays .*{message}"):
        check_documents(wrap(["text"] * 7 + [value]), "essays")


def test_arguments_that_take_one_text():
    assert one_or_many("a b", "query") == ["a b"]
    assert one_or_many(("a", "b"), "query") == ["a", "b"]
    with pytest.raises(TypeError, match="query must be a string, got list"):
        check_text(["a"], "query")


def test_half_an_emoji_can_still_be_shown_in_a_table(heart):
    cut = "The heart \ud83d pumps blood."
    shown = "The heart \ufffd pumps blood."
    assert SpanCoverage([cut]).fit().explain(cut)["sentence"].tolist() == [shown]
    space = LSAVectorizer(5).fit(heart.passages)
    assert space.similarity([cut, "valve"]).index[0] == shown
