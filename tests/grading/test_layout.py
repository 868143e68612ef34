import runpy
from pathlib import Path

import numpy as np
import pytest

from sklearn_lsa import EssayGrader
from sklearn_lsa.grading.layout import split_layout

FORMATS = runpy.run_path(Path(__file__).parents[2] / "benchmarks/formats.py")["FORMATS"]
SHORT = "The heart pumps the blood to the lungs and then round the body."
LONG = " ".join([SHORT] * 3)


@pytest.fixture(scope="module")
def graded(heart):
    order = np.random.default_rng(0).permutation(len(heart.essays))
    texts = [heart.essays[row] for row in order]
    scores = np.asarray(heart.scores)[order]
    return EssayGrader().fit(texts[:100], scores[:100]), texts[100:], scores.std()


@pytest.mark.parametrize("name", FORMATS)
def test_formatting_moves_neither_scores_nor_flags(graded, name):
    grader, texts, spread = graded
    changed = list(map(FORMATS[name], texts))
    assert changed != texts
    moved = np.abs(grader.predict(changed) - grader.predict(texts))
    assert moved.mean() <= 0.03 * spread
    before, after = (grader.assess(X)["needs_review"].mean() for X in (texts, changed))
    assert after - before <= 0.02


def test_an_editors_blank_page_is_empty(graded):
    reasons = graded[0].assess(["<p><br></p>", "<p>&nbsp;</p>", "\u200b"])["reasons"]
    assert reasons.tolist() == ["empty"] * 3


def test_nothing_is_gained_by_writing_in_the_heading_or_references(graded):
    grader, texts, _ = graded
    stuffed = (
        f"Title: atria ventricles valves\n{texts[0]}\nSources\nAorta and veins 2020"
    )
    assert grader.predict([stuffed]) == grader.predict(texts[:1])


@pytest.mark.parametrize(
    ("heading", "body"),
    [
        (["Name: Any Student", "Date: 3/5/26"], "Ventricle"),
        (["Name: Any Student"], SHORT),
        (["Any Student", "Dr. Teacher", "Biology 101", "5 May 2026", "Hearts"], SHORT),
        (["any student", "period 3", "3/5/26"], SHORT),
        (["Any Student, Period 3, March 5, 2026"], LONG),
        (["Name: Any Student", "The heart and its work"], LONG),
        (["Name: Any Student"], f"Dear Editor,\n{SHORT}"),
        (["姓名：学生", "班级：三班"], "心脏泵血。"),
    ],
)
def test_a_heading_is_set_aside(heading, body):
    assert split_layout("\n".join([*heading, body])) == (heading, body, [], [])


@pytest.mark.parametrize(
    "references",
    [
        ["Works Cited", 'Author, Any. "Hearts." A Journal, 2019.', "Our textbook"],
        ["Bibliography", "Author, Any. The Heart. A Press.", "The Big Book of Biology"],
        ["Sources: example.com, our textbook"],
        ["Bibliography", "Our textbook", "Author, A. (2018). Hearts. A Press."],
        ["[1] A. Author, Hearts, 2019.", "https://example.com", "Word count: 13"],
    ],
)
def test_references_are_set_aside(references):
    layout = split_layout("\n".join([SHORT, *references]))
    assert (layout.body.strip(), layout.references) == (SHORT, references)


@pytest.mark.parametrize(
    "signature",
    [
        " Sincerely, Jo",
        "\n\nYours truly,\nJo Doe",
        "\nJo Doe",
        " By Jo Doe",
        "\n- Jo Doe\n",
    ],
)
def test_a_signature_is_set_aside(signature):
    layout = split_layout(LONG + signature)
    assert (layout.body.strip(), layout.signature) == (
        LONG,
        [" ".join(signature.split())],
    )


def test_prose_after_the_references_still_counts():
    layout = split_layout(f"{SHORT}\nReferences\nAuthor, A. (2018). Hearts.\n{LONG}")
    assert layout.body.split() == f"{SHORT} {LONG}".split()


@pytest.mark.parametrize(
    "text",
    [
        "Osmosis\nDiffusion\nActive Transport",
        f"How Does the Heart Work?\n{LONG}",
        f"{LONG}\nHistorical Sources\nIn 1628 it was shown. In 1661 it was seen.",
        f"{LONG}\nSources\nIn 1628 Harvey wrote of it, and in 1661 more was seen.",
        f"Data: Plant A grew 5 cm and plant B grew 9 cm.\n{LONG}",
        f"I declare that plagiarism is the worst problem in schools. {LONG}",
        f"{LONG}\n[3] The third reason is that on July 4, 1776, they broke away.",
        f"{LONG}\nSources\nAccording to history.com, it was known long before that.",
        f"Left Ventricle\n{SHORT}",
        f"Dr. Harvey\n{SHORT}",
        f"False\n{LONG}",
        f"Plastic Type B\n{LONG}",
        f"Data: the plant grew 5 cm\n{LONG}",
        f"{LONG}\nSource B: The letter of 1916 shows that it was known.",
        f"July 20, 2019\n{SHORT}",
        f"Dear Editor\n{LONG}",
        f"It is a pump.\n{LONG}",
        f"the heart is a pump\n{LONG}",
        f"I think it is a pump\n{LONG}",
        f"Why does it beat?\n{LONG}",
        f"Atria\n{LONG}\nVentricles\n{LONG}",
        f"Name: heart\nFunction: {SHORT}",
        "Period: 2 s",
        f"Name: Any Student. {LONG}\n{SHORT}",
        f"{SHORT}\nSources of energy:\nsugar\nfat",
        f"{SHORT}\nSources\nIn 1628 Harvey showed it. {LONG}",
        f"{SHORT}\nHowever, Harvey, who wrote in 1628, thought that it was a furnace.",
        f"{SHORT}\nHowever, W. Harvey found in 1628 that it goes round.",
        f"It was on 5 May 2010\nthat I knew\n{LONG}",
        f"I told Mrs. Teacher\nand Dr. Harvey\n{LONG}",
        "Sources:\nexample.com",
        f"{LONG} By Newton's Second Law.",
        f"{LONG}\nLeft Atrium\nLeft Ventricle",
        f"{SHORT}\nWilliam Harvey",
    ],
)
def test_what_may_be_the_answer_is_kept(text):
    assert split_layout(text) == ([], text, [], [])


def test_references_are_found_when_their_title_has_joined_an_unfinished_sentence():
    essay = "Libraries should keep every book because readers can choose. " * 5
    cited = 'Author, Any. "An Article." A Journal, vol. 3, 2019, pp. 4-9.'
    layout = split_layout(f"{essay}So keep them Works Cited\n{cited}")
    assert layout.body.strip() == f"{essay}So keep them"
