import gzip
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_lsa import LSAVectorizer


@pytest.fixture
def space(heart):
    space = LSAVectorizer(20, language="english").fit(heart.passages)
    space.save("a.lsa")
    return space


@pytest.mark.parametrize(
    "name", ["c.jsonl", "c.jsonl.gz", "c.parquet", "c.txt.gz", "c.csv.gz"]
)
def test_published_forms_of_a_corpus(run, heart, name):
    table = pd.DataFrame({"title": "Heart", "text": heart.passages})
    for each in "c.jsonl", "c.jsonl.gz":
        table.to_json(each, orient="records", lines=True)
    table.to_parquet("c.parquet")
    table.to_csv("c.csv.gz")
    Path("c.txt.gz").write_bytes(gzip.compress("\n\n".join(heart.passages).encode()))
    result = run(f"space {name} --language English --word-meanings -o b.lsa")
    assert "Read 42 passages" in result.out
    assert LSAVectorizer.load("b.lsa").get_params()["window"] == 5


def test_one_with_many_and_unknown_words(run, space):
    out = run("similarity valves flaps zebra the --space a.lsa").out
    assert f"flaps {space.similarity('valves', 'flaps'):.4f}" in out
    assert "does not know 1 word: zebra. Note: A text with only unknown" in out


def test_pairs_and_a_matrix(run, save, space):
    words, others = ["valve", "lungs"], ["flaps", "oxygen"]
    save("p.csv", [["prime", "target"], *zip(words, others, strict=True)])
    run("similarity p.csv --text prime --text target --space a.lsa -o pairs.csv")
    expected = space.similarity(words, others, paired=True)
    assert_allclose(pd.read_csv("pairs.csv")["cosine"], expected, atol=1e-4)
    for items in "p.csv --text prime", "valve lungs --matrix":
        run(f"similarity {items} --space a.lsa -o matrix.xlsx")
        assert_allclose(
            pd.read_excel("matrix.xlsx", engine="openpyxl")[words],
            space.similarity(words),
            atol=1e-4,
        )


def test_neighbours_and_coherence(run, save, space, heart):
    run("neighbours valve -n 3 --space a.lsa -o near.csv")
    assert (
        pd.read_csv("near.csv")["word"].tolist()
        == space.nearest_words("valve", 3)["word"].tolist()
    )
    save(
        "t.csv",
        [
            ["Name", "Essay"],
            ["Jo", "Valves shut. Valves open."],
            ["Al", heart.essays[0]],
        ],
    )
    run("coherence t.csv --space a.lsa -o out.csv")
    assert pd.read_csv("out.csv", index_col="Name")["word_overlap"]["Jo"] == 0.5


def test_no_word_of_a_list_is_taken_for_a_heading_or_a_total(run, save, space):
    words = ["valve", "student", "essay", "average"]
    save("w.csv", [["Cue"], *zip(words)])
    Path("a.txt").write_text("The valves shut.")
    run("similarity w.csv a.txt --space a.lsa -o out.csv")
    found = pd.read_csv("out.csv", index_col="Cue")
    assert (list(found.index), list(found)) == (words, ["The valves shut."])
