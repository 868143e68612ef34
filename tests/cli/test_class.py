"""From a platform's download to feedback, as the manual tells it."""

import re
import zipfile
from pathlib import Path

import lxml.html
import openpyxl
import pandas as pd
import pytest

from sklearn_lsa.metrics import quadratic_weighted_kappa

LETTERS = "FEDCBA"
HOSTILE = "<script>alert(1)</script> {{ 7 * 7 }} a<b"


def name(i):
    return f"Pupil{chr(97 + i // 26)}{chr(97 + i % 26)} Doe"


def pages(path):
    articles = lxml.html.parse(path).findall(".//article")
    return {article.findtext("h1"): article for article in articles}


@pytest.fixture
def download(heart):
    with zipfile.ZipFile("class.zip", "w") as archive:
        for i, essay in enumerate(heart.essays[:60]):
            archive.writestr(f"{name(i)}_{i}_assignsubmission_file/essay.txt", essay)
        archive.writestr("Scan Doe_98_assignsubmission_file/essay.jpg", "")
        archive.writestr("Copy Doe_99_assignsubmission_file/essay.txt", heart.essays[1])


def test_pick_train_score_and_feedback(run, refuse, download, heart):
    truth = {name(i): LETTERS[score - 1] for i, score in enumerate(heart.scores[:60])}
    assert run("pick class.zip -n 30 -o first.xlsx").code == 0
    workbook = openpyxl.load_workbook("first.xlsx")
    header, *rows = workbook.active.rows
    assert [cell.value for cell in header] == [
        "File",
        "Student",
        "Words",
        "priority",
        "Score",
    ]
    assert sorted(row[3].value for row in rows) == list(range(1, 31))
    for row in rows:
        row[4].value = truth.get(row[1].value)
    workbook.save("first.xlsx")
    given = {row[1].value for row in rows if row[4].value}
    assert "a person's work" in refuse("pick class.zip -o first.xlsx")

    assert run("train class.zip --grades first.xlsx -o a.grader").code == 0
    result = run("score class.zip --model a.grader -o a.xlsx --feedback a.html")
    assert (result.code, result.err) == (0, "")
    assert "No drift" in result.out
    scored = pd.read_excel("a.xlsx", index_col="Student", engine="openpyxl")
    assert scored.index.tolist() == ["Copy Doe", *truth, "Scan Doe"]
    assert set(scored.index[scored["reasons"] == "graded by you"]) == given
    assert all(
        scored["predicted_score"][student] == truth[student] for student in given
    )
    rest = sorted(set(truth) - given)
    marks = [truth[student] for student in rest], scored["predicted_score"][rest]
    assert quadratic_weighted_kappa(*marks, levels=list(LETTERS)) > 0.7
    assert pd.isna(scored["predicted_score"]["Scan Doe"])
    assert scored["needs_review"][["Scan Doe", "Copy Doe"]].all()

    written = pages("a.html")
    assert list(written) == scored.index.tolist()
    for student, row in scored.iterrows():
        shown = written[student].findtext(".//dd") or None
        assert shown == (None if row["needs_review"] else row["predicted_score"])
        assert re.findall(r"\w+ Doe", written[student].text_content()) == [student]
    assert "copied" not in written["Copy Doe"].text_content()

    run("score class.zip --grades first.xlsx -o b.xlsx")
    direct = pd.read_excel("b.xlsx", index_col="Student", engine="openpyxl")
    assert direct["predicted_score"][rest].equals(scored["predicted_score"][rest])

    assert run("pick class.zip --grades first.xlsx -n 5 -o second.csv").code == 0
    second = pd.read_csv("second.csv", index_col="Student")
    assert set(second["Score"].dropna().index) == given
    assert second["priority"].count() == 5 == second["Score"].isna().sum()


def test_another_subject_is_reported_as_drift(run, save, class_rows):
    run(f"train {save('a.csv', class_rows)} -o a.grader")
    save(
        "b.csv",
        [
            ["Essay"],
            *([f"Rivers {i} carry silt down to the delta."] for i in range(30)),
        ],
    )
    assert (
        "Grade some of these essays" in run("score b.csv --model a.grader -o c.csv").out
    )


def test_one_late_essay_is_scored_alone(run, save, class_rows, saved):
    run(f"train {save('a.csv', class_rows)} -o a.grader")
    Path("late.docx").write_bytes((saved / "essay.docx").read_bytes())
    run("score late.docx --model a.grader -o b.csv")
    assert pd.read_csv("b.csv")["predicted_score"].between(1, 6).tolist() == [True]


def test_a_list_picked_from_a_table_finds_its_rows_again(run, save, heart):
    save("a.csv", [["Essay"], *([f"- {essay}"] for essay in heart.essays[:30])])
    run("pick a.csv -n 20 -o first.csv")
    first = pd.read_csv("first.csv").sort_values("priority")
    first["Score"] = [
        heart.scores[list(heart.essays).index(e[3:])] for e in first["Essay"]
    ]
    first.to_csv("first.csv", index=False)
    assert (
        "trained on 20 essays, scored 10"
        in run("score a.csv --grades first.csv -o b.csv").out
    )
    given = pd.read_csv("b.csv")["Score"].dropna()
    assert given.tolist() == heart.scores[given.index].tolist()


def test_no_students_file_is_replaced_and_no_output_is_read(run, refuse, heart):
    Path("in").mkdir()
    for i, essay in enumerate(heart.essays[:5]):
        Path(f"in/{name(i)}.html").write_text(f"<p>{essay}</p>")
    Path("in/rubric.txt").write_text(heart.expectations[0])
    command = "check in --rubric in/rubric.txt -o in/out.csv --feedback in/"
    for _ in range(2):
        assert "checked 5 answers" in run(command + "out.html").out
    Path("in/Jo.html").write_text("It beats.")
    assert "never overwritten" in refuse(command + "Jo.html")
    assert "--grades" in refuse("train in -o a.grader")


def test_check_quotes_what_covers_or_contradicts_a_point(run, save, heart):
    points = [
        "The heart has four chambers.",
        "Valves stop blood from flowing backwards.",
    ]
    Path("rubric.txt").write_text("\n".join(points))
    rows = [
        ["Ann", f"I like dogs. {points[0]}"],
        ["Ann", "The heart does not have four chambers."],
    ]
    rows += [
        [HOSTILE, "x<y & {{ 7 * 7 }} " + points[1]],
        *([i, e] for i, e in enumerate(heart.essays[:20])),
    ]
    save("a.csv", [["Name", "Answer"], *rows])
    assert run("check a.csv --rubric rubric.txt -o b.csv --feedback b.html").code == 0
    checked = pd.read_csv("b.csv", keep_default_na=False)[:3]
    assert checked[f"point 1: {points[0]}"].tolist() == [
        "covered",
        "contradicted",
        "missing",
    ]
    assert checked["sentence 1"].tolist() == [points[0], rows[1][1], ""]
    assert checked["points_covered"].tolist() == [1, 0, 1]

    page = lxml.html.parse("b.html")
    assert len(page.findall(".//article")) == len(rows)
    assert not page.findall(".//script")
    assert "x<y & {{ 7 * 7 }}" in pages("b.html")[HOSTILE].text_content()


def test_each_question_has_its_own_rubric(run, refuse, save):
    a, b = "The heart has four chambers.", "Rivers carry silt to the sea."
    rows = [["Jo", "Q1", a], ["Jo", "Q2", a], ["Al", "Q1", b], ["Al", "Q2", b]]
    save("a.csv", [["Name", "Question", "Answer"], *rows])
    Path("rubric.txt").write_text(a)
    assert "Question column" in refuse("check a.csv --rubric rubric.txt -o b.csv")
    save("rubric.csv", [["Question", "Point"], ["q1", a], ["q2", b]])
    run("check a.csv --rubric rubric.csv -o b.csv --feedback b.html")
    assert pd.read_csv("b.csv")["points_covered"].tolist() == [1, 0, 0, 1]
    assert [len(page.findall("h2")) for page in pages("b.html").values()] == [2, 2]
