import pandas as pd
import pytest
from click.testing import CliRunner

from sklearn_lsa.cli.app import app

ANSWERS = {
    "What does the heart do?": {
        "It pumps blood.": 2,
        "pumps the blood": 2,
        "It pumps air.": 1,
        "It does not pump blood.": 0,
        "It digests food.": 0,
        "It makes blood.": 1,
        "It pumps blood round the body to carry oxygen.": 2,
        "It thinks hard.": 0,
    },
    "What do valves do?": {
        "They stop backflow.": 2,
        "stop the backflow": 2,
        "They open up.": 1,
        "They make noise.": 0,
        "They filter waste.": 0,
        "They stop clots.": 1,
        "Valves stop backflow of blood in veins.": 2,
        "They store fat.": 0,
    },
}
TEXTS = [part for question in ANSWERS for part in ("--text", question)]


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def quiz(tmp_path):
    table = pd.DataFrame({question: [*own] * 3 for question, own in ANSWERS.items()})
    table.insert(0, "Name", [f"Pupil {chr(65 + i)}" for i in range(len(table))])
    table.to_csv(tmp_path / "quiz.csv", index=False)
    rubric = {
        "Question": [*ANSWERS],
        "Point": ["It pumps blood.", "They stop backflow."],
    }
    pd.DataFrame(rubric).to_csv(tmp_path / "rubric.csv", index=False)
    return tmp_path / "quiz.csv"


@pytest.mark.parametrize("n_unmarked", [0, 1])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_groups_mark_reaches_its_members_and_the_totals(
    quiz, tmp_path, n_unmarked, suffix
):
    groups, out = tmp_path / f"groups.{suffix}", tmp_path / "out.csv"
    run("pick", quiz, *TEXTS, "--groups", "-o", groups)
    sheet = (
        pd.read_csv(groups)
        if suffix == "csv"
        else pd.read_excel(groups, engine="openpyxl")
    )
    assert sheet["Group size"].tolist() == [6, 3, 3, 3, 3, 3, 3] * 2
    assert sheet["Variants"][0] == "pumps the blood"
    sheet["Score"] = [
        ANSWERS[q][a] for q, a in sheet[["Question", "Answer"]].to_numpy()
    ]
    sheet.loc[len(sheet) - n_unmarked :, "Score"] = None
    getattr(sheet, "to_csv" if suffix == "csv" else "to_excel")(groups, index=False)
    printed = run(
        "score",
        quiz,
        *TEXTS,
        "--grades",
        groups,
        "--rubric",
        tmp_path / "rubric.csv",
        "-o",
        out,
    )
    assert f"trained on {14 - n_unmarked} essays" in printed
    scored = pd.read_csv(out)
    first = next(iter(ANSWERS))
    assert scored[f"{first} group score"].tolist() == [*ANSWERS[first].values()] * 3
    assert scored["predicted_total"][:7].tolist() == [4, 4, 2, 0, 0, 2, 4]
    assert scored["predicted_total"].notna().all()


def test_pick_offers_no_answer_twice(quiz, tmp_path):
    run("pick", quiz, *TEXTS[:2], "-o", tmp_path / "first.csv")
    assert len(pd.read_csv(tmp_path / "first.csv")) == 8


def test_a_column_of_model_answers_is_saved_with_the_grader(tmp_path):
    from sklearn_lsa import EssayGrader

    rows = [
        (q, a, mark, next(iter(own)))
        for q, own in ANSWERS.items()
        for a, mark in own.items()
    ]
    table = pd.DataFrame(rows, columns=["Question", "Answer", "Score", "Key"])
    table[:11].to_csv(tmp_path / "in.csv", index=False)
    run(
        "train",
        tmp_path / "in.csv",
        "--scale",
        0,
        2,
        "--reference",
        "Key",
        "--text",
        "Answer",
        "-o",
        tmp_path / "g",
    )
    assert EssayGrader.load(tmp_path / "g").reference == {
        q: next(iter(own)) for q, own in ANSWERS.items()
    }


def test_a_question_may_have_only_numbers_as_answers(quiz, tmp_path):
    pd.read_csv(quiz).assign(Sum=[42, 41, 4.2] * 8).to_csv(quiz, index=False)
    run("pick", quiz, *TEXTS[:2], "--text", "Sum", "--groups", "-o", tmp_path / "g.csv")
    assert (pd.read_csv(tmp_path / "g.csv")["Question"] == "Sum").sum() == 3
