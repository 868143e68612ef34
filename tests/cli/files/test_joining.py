from pathlib import Path

import pytest

from sklearn_lsa.files.essays import read_submissions
from sklearn_lsa.files.options import ReadOptions

STUDENTS = [
    ("José", "Muñoz"),
    ("Mary Ann", "O'Lee"),
    ("Ann", "O'Lee"),
    ("Max", "Wu-Li"),
]
FILES = {
    "moodle": "{first} {last}_{id}_assignsubmission_file/my work.txt",
    "moodle, flat": "{first} {last}_{id}_assignsubmission_file_my work.txt",
    "canvas": "{joined}_{id}_55501_my work.txt",
    "canvas, late": "{joined}_LATE_{id}_text.html",
    "classroom": "Heart/{first} {last} - Heart essay.txt",
    "title first": "Heart essay - {first} {last} (1).txt",
    "typed": "{last}_{first}_essay.txt",
    "teams": "{first} {last}/Heart essay/Version 1/essay.txt",
    "brightspace": "397{id}-25573 - {first} {last} - Sep 24, 2024 901 PM/essay.txt",
    "folders": "{last}, {first}/essay.txt",
}
LISTS = {
    "name": (["Name"], ["{first} {last}"]),
    "two columns": (
        ["Last Name", "First Name", "Email Address"],
        ["{last}", "{first}", "s{id}@example.org"],
    ),
    "moodle": (
        ["Identifier", "Full name", "Maximum Grade"],
        ["Participant {id}", "{first} {last}", "6"],
    ),
    "canvas": (["Student", "ID", "Section"], ["{last}, {first}", "{id}", "7"]),
    "file": (["Work"], ["{file}"]),
}


@pytest.fixture
def join(save):
    def join(files, rows, **options):
        for name in files:
            Path("in", name).parent.mkdir(parents=True, exist_ok=True)
            Path("in", name).write_text(f"By {files.index(name)}")
        options = ReadOptions(grades=save("g.csv", rows), **options)
        found = read_submissions(Path("in"), options, "required")
        marks = found.scores["score"].set_axis(found.essays["text"]).sort_index()
        return marks.fillna(0).tolist(), found

    return join


@pytest.mark.parametrize("layout", FILES)
@pytest.mark.parametrize("grades", LISTS)
def test_grades_find_their_files(join, layout, grades):
    header, cells = LISTS[grades]
    files, rows = [], []
    for i, (first, last) in enumerate(STUDENTS):
        joined = "".join(filter(str.isalpha, last + first)).lower()
        fields = {"first": first, "last": last, "id": 900 + i, "joined": joined}
        files.append(FILES[layout].format(**fields))
        rows.insert(0, [*(c.format(file=files[-1], **fields) for c in cells), 1 + i])
    marks, found = join(files, [[*header, "Mark"], *rows])
    assert marks == [1, 2, 3, 4]
    assert all("not exact" in note for note in found.table.notes)


def test_doubtful_names_are_listed_and_never_guessed(join):
    files = [
        "Jo Doe - a.txt",
        "Jo Doe - b.txt",
        "Mary Ann Lee.txt",
        "Bo Wu.txt",
        "Al Ray.txt",
    ]
    rows = [["Jo Doe", 1], ["Ann Lee", 2], ["Wu, Bo", 3], ["Al Ray", 4], ["al ray", 5]]
    marks, found = join(files, [["Name", "Score"], *rows, ["Ed Fox", ""]])
    assert marks == [1, 0, 3, 0]
    _, question, unmatched, ambiguous = found.table.notes
    assert "has another text by this student" in question
    assert unmatched.endswith("not used: 'Ann Lee' (row 3).")
    assert ambiguous.endswith("'Al Ray' (row 5), 'al ray' (row 6).")
    assert found.essays["in_doubt"].sum() == 1


def test_ids_tell_namesakes_apart_and_work_without_names(join):
    for name in "Jo Doe", "Participant":
        files = [f"{name}_{i}_assignsubmission_file/a.txt" for i in (11, 12)]
        rows = [["Participant 12", "Jo Doe", 2], ["Participant 11", "Jo Doe", 1]]
        assert join(files, [["Identifier", "Full name", "Grade"], *rows])[0] == [1, 2]
        for file in files:
            Path("in", file).unlink()


def test_columns_that_disagree_give_no_grade(join):
    files = [
        f"{name}_{i}_assignsubmission_file/a.txt"
        for i, name in enumerate(["Al", "Bo", "Jo"], 71)
    ]
    rows = [["ID", "Name", "Score"], [71, "Al", 4], [73, "Bo", 5], [72, "Jo", 6]]
    assert join(files, rows)[0] == [4, 0, 0]


def test_numbered_files_and_a_canvas_gradebook(join):
    files = ["essay_007.txt", "essay_010.txt", "essay_100.txt"]
    rows = [
        ["Student", "ID", "Heart (501)", "Lungs (502)"],
        ["", "", "Manual Posting", ""],
        ["    Points Possible", "", "20.00", "20.00"],
        ["Doe, Jo", 10, 12, 1],
        ["Lee, Ann", 7, "EX", 2],
    ]
    with pytest.raises(ValueError, match=r"'Heart \(501\)', 'Lungs \(502\)'"):
        join(files, rows)
    assert join(files, rows, score=["Heart"])[0] == [0, 12, 0]


def test_errors_name_the_list_of_grades(join):
    with pytest.raises(ValueError, match=r"No row of g.csv matches"):
        join(["Al.txt", "Bo.txt"], [["Name", "Score"], ["Jo", 1]])
    with pytest.raises(ValueError, match=r"g.csv, row 3, column 'Score': 'sick'"):
        join(["Al.txt", "Bo.txt"], [["Name", "Score"], ["Bo", 1], ["Al", "sick"]])


def test_grades_join_a_table_by_name_and_not_by_chance_numbers(save):
    essays = save(
        "a.csv",
        [
            ["Id", "Name", "Essay"],
            [1, "Jo Doe", "It beats."],
            [2, "Al Wu", "It rests."],
        ],
    )
    grades = save(
        "g.csv",
        [
            ["No", "Surname", "First name", "Mark"],
            [1, "Wu", "Al", 5],
            [2, "Doe", "Jo", 3],
        ],
    )
    found = read_submissions(essays, ReadOptions(grades=grades), "required")
    assert found.scores["score"].tolist() == [3, 5]


@pytest.mark.parametrize(
    ("listed", "file"),
    [
        ("Morgan Lee", "Lee Morgan"),
        ("Anna Lee", "Ann A Lee"),
        ("Nguyễn Văn Hưng", "Nguyễn Văn Hùng"),
    ],
)
def test_every_inexact_match_is_listed(join, listed, file):
    rows = [["Name", "Score"], [listed, 1], ["Doe, Jo", 2]]
    _, found = join([f"{file}.txt", "jo_doe.txt"], rows)
    assert found.table.notes == [
        f"g.csv: check these matches, which are not exact: '{listed}' to '{file}.txt'."
    ]
    assert found.summary.endswith("joined on 'Name'.")
    marks, found = join(
        [f"{file}.txt", "jo_doe.txt", f"{listed}.txt"], [*rows, [file, 3]]
    )
    assert (marks, found.table.notes) == ([3, 2, 1], [])


def test_a_running_number_is_no_identity_unless_it_is_named(join, save):
    files, rows = (
        [f"Essay {n}.txt" for n in (1, 2, 3)],
        [["No.", "Score"], [2, 5], [1, 4]],
    )
    with pytest.raises(ValueError, match=r"'No.' may only count the rows.*--join"):
        join(files, rows)
    assert join(files, rows, join="No.")[0] == [4, 5, 0]
    essays = save("a.csv", [["No.", "Essay"], [1, "It beats."], [2, "It rests."]])
    with pytest.raises(ValueError, match="may only count the rows"):
        read_submissions(essays, ReadOptions(grades=Path("g.csv")), "required")
    found = read_submissions(
        essays, ReadOptions(grades=Path("g.csv"), join="no."), "required"
    )
    assert found.scores["score"].tolist() == [4, 5]


def test_marks_beside_the_essays_count_too_and_a_conflict_is_a_question(save):
    rows = [["Name", "Essay", "Score"], ["Jo", "It beats.", 3], ["Al", "It rests.", ""]]
    options = ReadOptions(grades=save("g.csv", [["Name", "Mark"], ["Al", 5]]))
    found = read_submissions(save("a.csv", rows), options, "required")
    assert found.scores["score"].tolist() == [3, 5]
    rows[2][2] = 4
    with pytest.raises(ValueError, match=r"has '4', but g.csv, row 2.* has '5'"):
        read_submissions(save("a.csv", rows), options, "required")
