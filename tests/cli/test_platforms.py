import csv
import json
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from sklearn_lsa.files.essays import read_submissions
from sklearn_lsa.files.options import ReadOptions

MOODLE = ["Identifier", "Full name", "Group", "Status", "Grade", "Maximum Grade"]


@pytest.fixture
def read(save):
    def read(files, rows=None, **options):
        with zipfile.ZipFile("a.zip", "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        grades = rows and save("g.csv", rows)
        return read_submissions(
            Path("a.zip"), ReadOptions(grades=grades, **options), "optional"
        )

    return read


def marks(found):
    return dict(zip(found.essays["text"], found.scores["score"], strict=True))


def test_teams_are_joined_by_group_and_not_by_a_participants_number(read):
    files = {
        f"Team {n}_{50 + n}_assignsubmission_file/a.txt": f"By {n}" for n in (1, 2, 3)
    }
    rows = [
        [
            f"Participant {53 - i}",
            f"Pupil {'abcdef'[i]}",
            f"Team {i // 2 + 1}",
            "",
            i // 2 + 4,
            6,
        ]
        for i in range(6)
    ]
    assert marks(read(files, [MOODLE, *rows])) == {"By 1": 4, "By 2": 5, "By 3": 6}
    rows[0][4] = 1
    assert read(files, [MOODLE, *rows]).essays["in_doubt"].tolist() == [
        True,
        False,
        False,
    ]


def test_blind_marking_joins_by_the_number_in_any_language(read):
    files = {
        f"Participante_{n}_assignsubmission_file/a.txt": f"By {n}"
        for n in (901, 902, 903)
    }
    rows = [
        ["Identifier", "Grade"],
        *([f"Participant {n}", n - 900] for n in (903, 901, 902)),
    ]
    found = read(files, rows, score=["Grade"])
    assert marks(found) == {"By 901": 1, "By 902": 2, "By 903": 3}
    assert found.essays["student"][0] == "Participante 901"


def test_a_blackboard_receipt_is_no_essay(read):
    receipt = "Name: A\nSubmission Field:\n{}\n\nComments:\nNone at all.\n\nFiles:"
    stems = [f"Heart essay_u100{n}_attempt_2024-03-04-09-01-00" for n in range(3)]
    files = {
        f"{stem}.txt": receipt.format("There is no student text.") for stem in stems
    }
    files |= {f"{stem}_essay.txt": f"By {stem[16]}" for stem in stems[:2]}
    files[f"{stems[2]}.txt"] = receipt.format("Typed")
    rows = [["Username", "Score"], ["u1000", 1], ["u1001", 2], ["u1002", 3]]
    assert marks(read(files, rows)) == {"By 0": 1, "By 1": 2, "Typed": 3}


def test_several_files_of_one_student_are_one_essay_or_one_question(read, heart):
    first, second, third, fourth = heart.essays[:4]
    found = read(
        {
            "Al Wu_11_assignsubmission_file/a.txt": first,
            "Al Wu_11_assignsubmission_onlinetext/onlinetext.html": "<p>Attached.</p>",
            "Al Wu_11_assignsubmission_onlinetext/image.png": "",
            "Bo Li_12_assignsubmission_file/essay.txt": second,
            "Bo Li_12_assignsubmission_file/essay-1.txt": second,
            "Jo Doe_13_assignsubmission_file/essay.txt": third,
            "Jo Doe_13_assignsubmission_file/essay-1.txt": fourth,
        }
    )
    assert found.essays["student"].tolist() == ["Al Wu", "Bo Li", "Jo Doe"]
    assert found.essays["text"].tolist() == [first, second, ""]
    assert "another text by this student" in found.essays["problem"][2]


def test_canvas_names_no_anonymous_student_in_the_text(read):
    found = read({"anon_x7Kq2_text.html": "<h1>Heart: Jo Doe</h1><p>It beats.</p>"})
    assert found.essays["text"].tolist() == ["It beats."]


@pytest.mark.parametrize("options", [{}, {"score": ["Heart essay"]}])
def test_a_course_total_is_not_the_mark(read, options):
    rows = [
        [
            "First name",
            "Last name",
            "Assignment: Heart essay (Real)",
            "Course total (Real)",
        ],
        ["Al", "Wu", 4, 80],
        ["Jo", "Doe", "-", 70],
    ]
    assert (
        marks(read({"Al Wu.txt": "Al", "Jo Doe.txt": "Jo"}, rows, **options))["Al"] == 4
    )


def test_a_forms_total_is_not_the_mark(save):
    rows = [
        ["Total score", "Why?", "Why? [Score]"],
        ["9 / 10", "It beats all day, and all night too.", "2 / 3"],
    ]
    found = read_submissions(save("a.csv", rows), ReadOptions(), "required")
    assert found.scores["score"].tolist() == [2]


def test_a_short_response_is_listed_beside_longer_comments(save):
    header = ["response", *(f"remark by {name}" for name in "abcd"), "score"]
    rows = [
        [f"It beats {n}.", *[f"A long remark, number {n}. " * 9] * 4, n]
        for n in range(9)
    ]
    with pytest.raises(ValueError, match="several text columns: 'response'"):
        read_submissions(save("a.csv", [header, *rows]), ReadOptions(), "required")


def test_a_cell_that_shows_a_percentage_is_one(save):
    path = save(
        "a.xlsx", [["Essay", "Score"], ["It beats.", 0.67], ["It rests.", 0.07]]
    )
    book = openpyxl.load_workbook(path)
    book.active["B2"].number_format, book.active["B3"].number_format = "0%", "0.0%"
    book.save(path)
    found = read_submissions(path, ReadOptions(scale=(0, 100)), "required")
    assert found.scores["score"].tolist() == [67, 7]


def test_the_encoding_applies_to_a_zips_names(read):
    read({"SXren.txt": "It beats."})
    Path("b.zip").write_bytes(Path("a.zip").read_bytes().replace(b"SXren", b"S\x9bren"))
    found = read_submissions(Path("b.zip"), ReadOptions(), "optional")
    assert "--encoding" in found.table.notes[0]
    found = read_submissions(Path("b.zip"), ReadOptions(encoding="cp865"), "optional")
    assert found.essays["student"].tolist() == ["Søren"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_records_keep_their_ids_and_gaps(name):
    rows = [
        {"id": "007", "text": 'It "beats".', "score": 4},
        {"id": "1e5", "text": "No", "score": None},
    ]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    pd.DataFrame(rows).to_parquet("a.parquet")
    found = read_submissions(Path(name), ReadOptions(), "required")
    assert found.essays[["student", "text"]].to_numpy().tolist() == [
        ["007", 'It "beats".'],
        ["1e5", "No"],
    ]
    assert found.scores["score"].fillna(-1).tolist() == [4, -1]


@pytest.mark.parametrize("platform", ["moodle", "canvas"])
def test_the_platforms_table_comes_back_with_the_new_grades(run, save, heart, platform):
    Path("in").mkdir()
    rows = [[*MOODLE, "Feedback comments"]]
    if platform == "canvas":
        rows = [
            ["Student", "ID", "Section", "Group", "Heart (77)"],
            ["Points Possible", "", "", "", "6.00"],
        ]
    top = len(rows)
    for i, text in enumerate(heart.essays[:100]):
        hidden = f"<p hidden>{heart.essays[120]}</p>" * (i == 99)
        Path("in", f"pupil_{900 + i}_1_a.html").write_text(f"<p>{text}</p>{hidden}")
        mark = f"{heart.scores[i]:.2f}" if i < 90 else "N/A" * (i == 98)
        own = [f"Participant {900 + i}", "", "", "", mark, "6.00", "- Good"]
        rows.append(own if platform == "moodle" else ["", str(900 + i), "7", "", mark])
    save("g.csv", rows)
    score = "Grade" if platform == "moodle" else "Heart"
    assert (
        "out-upload.csv"
        in run(f"score in --grades g.csv --score {score} -o out.csv").out
    )
    with Path("out-upload.csv").open(encoding="utf-8-sig") as file:
        written = list(csv.reader(file))
    scored = pd.read_csv("out.csv")
    assert scored["reasons"][99] == "hidden text"
    for i in range(90, 98):
        is_left = scored["needs_review"][i]
        rows[top + i][4] = "" if is_left else f"{scored['predicted_score'][i]:g}"
    assert written == rows
    assert sum(bool(row[4]) for row in written[top + 90 : top + 98]) > 4


@pytest.mark.parametrize(
    ("paths", "listed", "expected"),
    [
        (["jsmith2.txt", "awu.txt"], ["jsmith", "awu"], [0, 2]),
        (
            ["2027-01-05_Al Wu.txt", "2027-01-05_Bo Li.txt", "2027-01-06_Jo Doe.txt"],
            ["Bo Li"],
            [0, 1, 0],
        ),
        (
            ["Period 1/Al Wu.txt", "Period 2/Bo Li.txt", "Period 2/Jo Doe.txt"],
            ["Al Wu"],
            [1, 0, 0],
        ),
        (
            ["Essay1_Al Wu.txt", "Essay1_Bo Li.txt", "Essay2_Jo Doe.txt"],
            ["Jo Doe"],
            [0, 0, 1],
        ),
        (["Al Wu.txt", "Al Wu Li.txt"], ["Al Wu"], [1, 0]),
        (["Al Wu/On Bo Li.txt", "Jo Doe/On Al Wu.txt"], ["Al Wu", "Bo Li"], [1, 0]),
        (
            [f"Al Wu_{n}_assignsubmission_file/a.txt" for n in (51, 52)]
            + ["Bo Li_53_assignsubmission_file/a.txt"],
            ["Al Wu", "Bo Li"],
            [0, 0, 2],
        ),
    ],
)
def test_nobody_loses_a_row_or_gets_anothers_grade(read, paths, listed, expected):
    rows = [["Name", "Score"], *([name, i] for i, name in enumerate(listed, 1))]
    found = read({path: f"By {i}" for i, path in enumerate(paths)}, rows)
    given = pd.Series(marks(found)).sort_index()
    assert given.fillna(0).tolist() == expected


def test_a_photo_beside_a_note_is_flagged(read):
    files = {
        "Al_1_x/a.txt": "See the photo.",
        "Al_1_x/b.jpg": "",
        "Bo_2_x/a.txt": "It beats.",
    }
    assert read(files).essays["caution"].tolist() == ["a part could not be read", ""]
