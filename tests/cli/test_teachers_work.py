"""The command asks where it would have to guess, and keeps what a person typed."""

import csv
from pathlib import Path

import openpyxl
import pandas as pd
import pytest


@pytest.fixture
def rows(heart):
    marks = [*heart.scores[:80].tolist(), *[""] * 6]
    return [
        ["Name", "Essay", "Score"],
        *([f"Pupil {i}", heart.essays[i], m] for i, m in enumerate(marks)),
    ]


def grades_on(page):
    return [part.split("<")[0] for part in Path(page).read_text().split("<dd>")[1:]]


@pytest.mark.parametrize("name", ["scored.xlsx", "scored.csv"])
def test_typed_grades_are_never_overwritten(run, refuse, save, rows, name):
    command = f"score {save('a.csv', rows)} -o {name} --feedback pages.html"
    assert run(command).code == run(command).code == 0
    if name.endswith("xlsx"):
        workbook = openpyxl.load_workbook(name)
        workbook.active["C85"] = 5
        workbook.save(name)
    else:
        with Path(name).open("a", newline="") as file:
            csv.writer(file).writerow(["A note"])
    assert "may hold a person's work" in refuse(command)


def test_a_grader_replaces_a_grader_and_nothing_else(run, refuse, save, rows):
    command = f"train {save('a.csv', rows)} -o"
    assert "a person's work" in refuse(f"{command} {save('gradebook.xlsx', rows)}")
    assert run(f"{command} a.grader").code == run(f"{command} a.grader").code == 0


def test_the_mark_in_the_sheet_wins_over_the_stored_one_and_the_machines(
    run, save, rows
):
    rows[0][2] = "Heart"
    run(f"train {save('a.csv', rows)} --score Heart -o a.grader")
    rows[1][2], rows[2][2], rows[-1][2] = 1.5, "EX", 2.5
    run(f"score {save('a.csv', rows)} --model a.grader -o b.csv --feedback b.html")
    grades = grades_on("b.html")
    assert (grades[0], grades[1], grades[-1]) == ("1.5", "", "2.5")
    assert pd.read_csv("b.csv")["predicted_score"][0] == 1.5


def test_scores_that_cannot_be_relied_on_reach_no_student(run, save, rows):
    good = run(f"score {save('a.csv', rows)} -o a.xlsx --feedback a.html")
    assert "close enough to yours" in good.out and "limit" not in good.out
    assert any(grades_on("a.html")[80:])
    for i, row in enumerate(rows[1:81]):
        row[2] = 1 + i % 4
    bad = run(f"score {save('a.csv', rows)} -o a.xlsx --feedback a.html")
    run("train a.csv -o a.grader")
    saved = run("score a.csv --model a.grader -o b.xlsx --feedback b.html")
    for result, page in (bad, "a.html"), (saved, "b.html"):
        assert "Do not rely on its scores" in result.out
        assert all(grades_on(page)[:80]) and not any(grades_on(page)[80:])


def test_the_command_asks_which_end_is_best(run, refuse, save, rows):
    for row in rows[1:81]:
        row[2] = 7 - row[2]
    rows[-1][1] = "idk"
    command = f"score {save('a.csv', rows)} -o b.csv"
    assert "--levels 1..6 or --levels 6..1" in refuse(command)
    for levels, worst in ("1..6", 1), ("6..1", 6):
        run(f"{command} --levels {levels}")
        assert pd.read_csv("b.csv")["predicted_score"].iloc[-1] == worst


def test_a_written_maximum_bounds_its_own_question(run, save, heart):
    best = [text for text, s in zip(heart.essays, heart.scores, strict=True) if s == 6]
    rows = [
        ["1", t, f"{min(s, 4)}/4"]
        for t, s in zip(heart.essays[:60], heart.scores, strict=False)
    ]
    rows += [["2", t, f"{n}/3"] for n, t in enumerate(heart.essays[60:63], 1)]
    rows += [["2", text, ""] for text in best[-5:]]
    run(f"score {save('a.csv', [['Question', 'Essay', 'Score'], *rows])} -o b.csv")
    assert set(pd.read_csv("b.csv")["high"].dropna()) == {"3/3"}
