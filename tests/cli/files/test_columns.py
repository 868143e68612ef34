import random
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklearn_lsa.files.essays import read_submissions
from sklearn_lsa.files.options import ReadOptions


@pytest.fixture
def read(save):
    def read(rows, name="a.csv", need="required", **options):
        return read_submissions(save(name, rows), ReadOptions(**options), need)

    return read


@pytest.fixture
def two_topics(heart):
    """Thirty essays on the heart and thirty on a river, in turns."""
    words = [
        "river",
        "delta",
        "flood",
        "bank",
        "silt",
        "rain",
        "valley",
        "stream",
        "erodes",
        "flows",
        "the",
        "a",
        "of",
    ]
    rng = random.Random(0)
    return [
        text
        for essay in heart.essays[:30]
        for text in (essay, " ".join(rng.choices(words, k=40)))
    ]


@pytest.mark.parametrize(
    "header",
    [
        ["Id", "ESSAY ", "score", "Notes"],
        ["essay_id", "EssayText", "domain1_score", "predicted_score"],
        ["Model answer", "Student answer", "Mark (1-6)", "Max points"],
        ["Name", "Response", "Essay score /20", "Feedback text"],
        ["desired_answer", "student_answer", "score_human", "id_answer"],
        ["Surname", "Answers", "Score1", "Age"],
        ["First name", "Response 1", "Grade/10.00", "Attempt"],
    ],
)
def test_usual_names_are_found(read, header):
    found = read([header, ["x", "y", 3, 9]])
    assert (found.essays["text"].tolist(), found.scores["score"].tolist()) == (
        ["y"],
        [3],
    )


def test_cells_say_more_than_headings(read, heart):
    rows = [
        [i, "Das Herz", text, "BA"[i % 2]] for i, text in enumerate(heart.essays[:30])
    ]
    found = read([["Nr", "Thema", "Aufsatz", "Bewertung"], *rows])
    assert found.summary.endswith("essays in 'Aufsatz', scores in 'Bewertung'.")
    rows = [[heart.passages[0], text, 3] for text in heart.essays[:30]]
    assert "in 'Answer'," in read([["Passage", "Answer", "Score"], *rows]).summary


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (["Essay", "Grade", "Score"], "'Grade', 'Score'. Choose one with --score"),
        (["Essay", "grade", "Overall"], "'grade', 'Overall'. Choose one with --score"),
        (["Essay", "grade", "Writing"], "'grade', 'Writing'. Choose one with --score"),
        (["Text", "Target Grade", "Essay 1"], "'Target Grade', 'Essay 1'"),
        (["Text", "Similarity Score", "Essay 1"], "'Similarity Score', 'Essay 1'"),
        (["Text", "Grade", "Essay 1"], "'Grade', 'Essay 1'"),
        (["Text", "Target Grade", "Id"], "If 'Target Grade' holds them"),
        (["Essay", "Score1", "Score2"], "'Score1', 'Score2'"),
        (["Essay", "Score", "Score"], "Rename one"),
        (["Essay", "Klasse", "Id"], "If 'Klasse' holds them, name it"),
    ],
)
def test_a_choice_that_could_be_wrong_is_left_to_the_user(read, header, message):
    with pytest.raises(ValueError, match=message):
        read([header, ["It beats.", 7, 3], ["It rests.", 8, 4]])


def test_two_columns_of_essays_are_listed_and_can_be_chosen(read, heart):
    rows = [["Draft", "Final", "Score"], *([t, t.upper(), 3] for t in heart.essays[:9])]
    with pytest.raises(ValueError, match=r"'Draft', 'Final'. Choose one with --text"):
        read(rows)
    assert read(rows, text=["FINAL"]).essays["text"][0].isupper()


@pytest.mark.parametrize(
    ("header", "traits"),
    [
        (
            [["Id", "Essay", "Marks", ""], ["", "", "Ideas", "Style"]],
            ["Marks Ideas", "Marks Style"],
        ),
        (
            [["Student", "", "Marks", ""], ["Id", "Essay", "Ideas", "Style"]],
            ["Ideas", "Style"],
        ),
        (
            [["Id", "Essay", "Ideas", "Style"], ["", "", "(1-6)", "(1-6)"]],
            ["Ideas (1-6)", "Style (1-6)"],
        ),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_header_of_two_rows(read, header, traits, name):
    found = read(
        [*header, [1, "It beats.", 3, 4], [2, "It rests.", 1, 2]],
        name,
        score=["Ideas", "Style"],
    )
    assert found.scores.to_dict("list") == dict(
        zip(traits, [[3, 1], [4, 2]], strict=True)
    )


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_missing_header_is_named(read, class_rows, name):
    with pytest.raises(ValueError, match="no header"):
        read(class_rows[1:], name)


@pytest.mark.parametrize(
    "last",
    [
        ["", "Class average", 8.43],
        ["", "Points possible", 20],
        ["Total", "", 104],
        ["", "Mittelwert", None],
    ],
)
def test_a_row_of_totals_is_left_out(read, class_rows, heart, last):
    row = [*last[:2], last[2] or round(heart.scores[:30].mean(), 2)]
    found = read([*class_rows, row])
    assert len(found.essays) == 36
    assert "row 38 held totals" in found.table.notes[0]


def test_a_short_answer_or_a_name_is_no_row_of_totals(read):
    assert len(read([["Answer", "Score"], ["mode", 2], ["mean", 1]]).essays) == 2
    assert (
        len(read([["Name", "Answer", "Score"], ["Ann", "x", 2], ["Max", "", 1]]).essays)
        == 2
    )


def test_a_score_without_an_essay_is_not_learned_from(read, class_rows):
    found = read([*class_rows, ["099", "", 104]])
    assert found.graded.sum() == 30
    assert "(row 38)" in found.table.notes[0]


def test_raters_give_the_score_if_no_column_does(read):
    rows = [["Essay", "A score", "B score"], ["x", 1, 2], ["y", "", 3], ["z", "", ""]]
    found = read(rows, raters=("A score", "B score"))
    assert_array_equal(found.scores["score"], [1.5, 3, np.nan])
    assert_array_equal(found.ratings.iloc[1], [np.nan, 3])


@pytest.mark.parametrize("name", ["Topic", "Week"])
def test_a_column_that_is_not_headed_as_the_prompt_is_only_suggested(
    read, two_topics, name
):
    rows = [[i % 2, i % 3, text, 1 + i % 5] for i, text in enumerate(two_topics)]
    rows.insert(0, [name, "Room", "Essay", "Score"])
    assert read(rows).prompt_heading is None
    assert f"(see {name!r})" in read(rows).table.notes[0]
    assert read(rows, prompt=name).summary.endswith(f"2 prompts in {name!r}.")


def test_neither_a_class_nor_a_second_mark_is_a_prompt(read, two_topics):
    rows = [
        ["Room", "Essay", "Score"],
        *([i % 2, t, 1 + i % 5] for i, t in enumerate(two_topics[::2])),
    ]
    assert read(rows).prompt_heading is None
    rows = [
        ["G2", "Essay", "Score"],
        *([i % 2, t, 1 + i % 2] for i, t in enumerate(two_topics)),
    ]
    assert read(rows).prompt_heading is None


def test_several_topics_without_a_column_are_noted(read, two_topics, heart):
    (note,) = read([["Essay", "Score"], *([t, 1] for t in two_topics)]).table.notes
    assert "different questions (compare rows 2" in note
    assert not read([["Essay", "Score"], *([t, 1] for t in heart.essays)]).table.notes


def test_prompts_match_across_case_and_a_missing_one_is_named(read):
    rows = [["Prompt", "Essay", "Score"], ["Heart", "x", 1], ["heart ", "y", 2]]
    assert read(rows).essays["prompt"].tolist() == ["Heart"] * 2
    with pytest.raises(
        ValueError, match="row 4, column 'Prompt': the prompt is missing"
    ):
        read([*rows, ["", "z", 2]])


QUIZZES = {
    "canvas": [
        "name",
        "11: Describe it.",
        "6.0",
        "12: Pick one.",
        "1.0",
        "13: Why?",
        "6.0",
        "score",
    ],
    "moodle": [
        "First name",
        "Response 1",
        "Q. 1 /6.00",
        "Response 2",
        "Q. 2 /1.00",
        "Response 3",
        "Q. 3 /6.00",
        "Grade/13.00",
    ],
    "forms": [
        "Name",
        "Describe it",
        "Describe it [Score]",
        "Pick",
        "Pick [Score]",
        "Why",
        "Why [Score]",
        "Total score",
    ],
    "typed": ["Name", "Q1", "Q1 mark", "Q2", "Q2 mark", "Q3", "Q3 mark", "Total"],
}


@pytest.fixture
def quiz_rows(heart):
    return [
        [
            f"S{i}",
            heart.essays[i],
            1 + i % 3,
            ["an atrium", "a valve"][i % 2],
            i % 2,
            heart.passages[i],
            4 + i % 2,
            9,
        ]
        for i in range(12)
    ]


@pytest.mark.parametrize("header", QUIZZES.values(), ids=QUIZZES)
def test_a_quiz_has_a_prompt_for_each_written_question(read, quiz_rows, header):
    found = read([header, *quiz_rows])
    means = found.scores["score"].groupby(found.essays["prompt"]).mean()
    assert means.to_dict() == {header[1]: 2, header[5]: 4.5}


def test_a_quiz_total_is_no_questions_mark(read, quiz_rows, save):
    rows = [QUIZZES["moodle"], *quiz_rows]
    responses = [[row[i] for i in (0, 1, 3, 5, 7)] for row in rows]
    for options in {}, {"text": ["Response 3"]}:
        with pytest.raises(ValueError, match="add the Grades report with --grades"):
            read(responses, **options)
    marks = [[row[i] for i in (0, 7, 2, 4, 6)] for row in rows[:1] + rows[:0:-1]]
    joined = read(responses, grades=save("grades.csv", marks))
    assert joined.scores.equals(read(rows).scores)


def test_many_zeros_from_canvas_may_mean_not_graded(read, quiz_rows):
    rows = [QUIZZES["canvas"], *quiz_rows]
    for row in rows[4:]:
        row[2] = row[6] = 0
    with pytest.raises(ValueError, match="--ungraded 0"):
        read(rows)
    assert read(rows, ungraded=["0"]).graded.sum() == 6


def test_too_many_essays_are_refused():
    Path("a.csv").write_text("Essay,Score\n" + "It beats,1\n" * 200_001)
    with pytest.raises(ValueError, match="over 200,000 essays"):
        read_submissions(Path("a.csv"), ReadOptions(), "required")


def test_powergrading_needs_its_ungraded_mark_named(data_folder):
    path = data_folder / "as_saved/powergrading_698.xlsx"
    with pytest.raises(ValueError, match="--ungraded -1"):
        read_submissions(path, ReadOptions(score=["G1"]), "required")
    found = read_submissions(
        path, ReadOptions(score=["G1"], ungraded=["-1"]), "required"
    )
    assert (found.essays["prompt"].nunique(), found.ungraded.sum()) == (20, 6980)


def test_pupils_with_subjects_of_their_own_are_not_prompts(read, two_topics):
    rows = [["Ann" if i % 2 else "Bo", t, 1 + i % 5] for i, t in enumerate(two_topics)]
    assert read([["Student", "Essay", "Score"], *rows]).prompt_heading is None


@pytest.mark.parametrize("extra", [["", "(text)", "(1-6)"], ["", "", "points"]])
def test_a_row_of_units_or_a_fence_is_no_essay(read, class_rows, extra):
    found = read([["```csv"], class_rows[0], extra, *class_rows[1:], ["```"]])
    assert len(found.essays) == 36


@pytest.mark.parametrize("n_zeros", [1, 8, 20])
def test_zeros_on_full_length_answers_are_a_question(read, heart, n_zeros):
    marks = [
        f"{0 if i < n_zeros else mark} / 12" for i, mark in enumerate(heart.scores[:36])
    ]
    rows = [["Essay", "Score"], *zip(heart.essays, marks, strict=False)]
    with pytest.raises(ValueError, match="may mean not graded yet"):
        read(rows)
    assert read(rows, ungraded=["0"]).ungraded.sum() == n_zeros
    assert read(rows, scale=(0, 12)).graded.all()
