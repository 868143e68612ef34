"""The default measure: punctuation, denial, the question and misconceptions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_lsa import SpanCoverage

POINTS = ["The heart pumps blood", "The lungs add oxygen", "Valves stop backflow"]
SMALL_TALK = "My cousin played football with several friends during one rainy weekend. "


def check(expectation, answer, **options):
    [row] = SpanCoverage([expectation], **options).fit().explain(answer).itertuples()
    return row


@pytest.mark.parametrize("separator", ["\n", "; ", " and ", " ", "</li><li>", "<br>"])
def test_expectations_in_a_row_are_all_covered(heart, model, separator):
    text = separator.join(point.rstrip(".") for point in heart.expectations)
    text = f"<ul><li>{text}</li></ul>" if "<" in separator else text
    assert model.transform([text]).tolist() == [[1] * 6]


def test_full_stops_change_nothing(heart, model):
    essays = [
        essay for essay in heart.essays if " no" not in essay and "n't" not in essay
    ][:20]
    bare = [essay.replace(".", " ") for essay in essays]
    dotted = [". ".join(essay.split()) + "." for essay in bare]
    expected = model.transform(essays)
    assert len(essays) == 20
    assert_allclose(model.transform(bare), expected)
    assert_allclose(model.transform(dotted), expected)
    assert_allclose(model.dialogue(dotted[0]).coverage, expected[0])


def test_full_stops_do_not_hide_a_denial():
    assert check("The forces are equal", "The. forces. are. not. equal.").contradicted


def test_one_default_serves_any_length():
    model = SpanCoverage(POINTS).fit()
    run_on = "so like my teacher said on tuesday valves stop backflow in healthy people"
    essay = SMALL_TALK * 30 + "Valves stop backflow. " + SMALL_TALK * 30
    assert model.transform([POINTS[2], run_on, essay])[:, 2].tolist() == [1, 1, 1]


def test_words_scattered_over_a_long_text_earn_little():
    words = [
        "The valves were rusty. ",
        "Buses stop here. ",
        "Backflow is a nice word. ",
    ]
    text = "".join(SMALL_TALK * 15 + word for word in words)
    assert SpanCoverage(POINTS).fit().transform([text])[0, 2] < 0.3
    assert SpanCoverage(POINTS, gate=0).fit().transform([text])[0, 2] > 0.8


def test_a_short_reply_counts_late_in_a_dialogue():
    dialogue = SpanCoverage(POINTS).fit().dialogue(["Valves stop it.", SMALL_TALK * 40])
    assert dialogue.add("backflow")["coverage"][2] > 0.9


def test_word_forms_match_and_word_order_counts():
    assert check("Valves stop backflow", "A valve stopping backflows").coverage == 1
    assert 0.6 < check("Valves stop backflow", "Backflow stops valves").coverage < 0.95
    assert check("It is exocytosis", "endocytosis").coverage < 0.5


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The forces are equal", "The forces are not equal"),
        ("The forces are equal", "The forces aren’t really equal"),
        ("The forces are equal", "The forces are unequal"),
        ("The forces are balanced", "The forces are unbalanced"),
        ("The puck moves", "The puck is not moving"),
        ("Valves stop backflow", "It is not true that valves stop backflow"),
        ("There is a gap in the circuit", "There is no gap in the circuit"),
        ("The velocity is -5", "The velocity is 5"),
        ("The heart has four chambers", "The heart has 3 chambers"),
        ("x < 3", "x > 3"),
        ("x ≤ 3", "x >= 3"),
        ("x = 3", "x ≠ 3"),
        ("x < 3", "3 < x"),
        ("x < 3", "x = 3"),
        ("The force is non-zero", "The force is not non-zero"),
        ("Valves stop backflow", "Valves fail to stop backflow"),
        ("The speed increases with time", "The speed decreases with time"),
        ("A is greater than B", "B is greater than A"),
        ("Iron is denser than wood", "Wood is denser than iron"),
        ("Die Kräfte sind gleich", "Die Kräfte sind nicht gleich"),
        ("Das Herz pumpt das Blut", "Das Herz pumpt das Blut nicht"),
        ("Les forces sont égales", "Les forces ne sont pas égales"),
        ("Las fuerzas son iguales", "Las fuerzas no son iguales"),
        ("As forças são iguais", "As forças não são iguais"),
        ("Le forze sono uguali", "Le forze non sono uguali"),
        ("De krachten zijn gelijk", "De krachten zijn niet gelijk"),
        ("Силы равны", "Силы не равны"),
        ("القوتان متساويتان", "القوتان غير متساويتان"),
        ("两个力相等", "两个力不相等"),
    ],
)
def test_a_denial_is_contradicted_and_not_covered(one, other):
    for expectation, answer in (one, other), (other, one):
        model = SpanCoverage([expectation]).fit()
        found = model.check([answer, expectation])
        assert found["coverage"].tolist() == [0, 1]
        assert found["contradicted"].tolist() == [True, False]
        assert found["sentence"].tolist() == [answer, expectation]
        dialogue = model.dialogue([answer])
        assert (dialogue.feedback, dialogue.done) == ("negative", False)


@pytest.mark.parametrize(
    ("expectation", "answer"),
    [
        ("Valves stop backflow", "No, valves stop backflow"),
        ("Valves stop backflow", "no the valves stop backflow"),
        ("Valves stop backflow", "Valves not only stop backflow but also click"),
        ("Valves stop backflow", "I don't know, maybe valves stop backflow"),
        ("Valves stop backflow", "Valves stop backflow so the heart does not stop"),
        (
            "Valves stop backflow",
            "Valves don't stop backflow. Sorry, valves stop backflow.",
        ),
        ("The forces are not equal", "The forces are unequal"),
        ("There is no closed path", "It is not contained in a closed path"),
        ("The puck keeps its speed", "With no friction the puck keeps its speed"),
        ("A is greater than B", "B is less than A"),
        ("x < 3", "3 > x"),
        ("x < 3", "x is less than three"),
        ("More mass gives less speed", "Less mass gives more speed"),
        ("Valves open and close to stop backflow", "Valves close to stop backflow"),
        ("The net force is zero", "There is no net force"),
        ("No", "No it does not"),
        ("1,000", "1000"),
        ("The mass is 5 kg", "The mass is 5.0 kg"),
        ("O sangue passa pelo pulmão e os rins", "O sangue passa no pulmão e nos rins"),
    ],
)
def test_what_only_looks_like_a_denial_is_covered(expectation, answer):
    row = check(expectation, answer)
    assert row.covered
    assert not row.contradicted


def test_a_negated_unknown_word_between_matched_ones_covers_nothing():
    row = check("Valves stop backflow", "Valves don't prevent backflow")
    assert (row.coverage, row.contradicted) == (0, False)


def test_denying_a_long_wording_also_voids_a_short_one_inside_it():
    wordings = ["The ball slows because gravity pulls down", "The ball slows"]
    assert check(
        wordings, "The ball slows because gravity does not pull down"
    ).contradicted


def test_a_denial_spares_the_other_expectations():
    found = (
        SpanCoverage(POINTS)
        .fit()
        .explain("valves dont stop backflow the heart pumps blood")
    )
    assert found["covered"].tolist() == [True, False, False]
    assert found["contradicted"].tolist() == [False, False, True]


def test_saying_one_expectation_does_not_contradict_a_similar_one():
    points = ["Pressure increases with depth", "Pressure decreases with height"]
    found = SpanCoverage(points).fit().check(points)
    assert found["covered"].tolist() == [True, False, False, True]
    assert not found["contradicted"].any()


def test_the_best_wording_counts_and_a_denial_holds_for_all():
    wordings = [
        "The two forces are equal",
        "The two forces have the same size",
        "They match",
    ]
    model = SpanCoverage([wordings, "Mass matters"]).fit()
    assert model.expectations_ == [wordings[0], "Mass matters"]
    assert model.transform(wordings)[:, 0].tolist() == [1] * 3
    assert model.dialogue([wordings[2]]).covered.tolist() == [True, False]
    assert model.transform(["The two forces are not equal in size"])[0, 0] < 0.3
    assert model.explain("match")["missing_words"][0] == []


@pytest.mark.parametrize(
    ("question", "expectation"),
    [
        (
            "A truck hits a car. How do the forces on the truck and the car compare?",
            "The forces on the truck and the car are equal",
        ),
        ("Is glass a solid or a liquid?", "Glass is a solid"),
    ],
)
def test_pasting_the_question_gains_nothing(question, expectation):
    assert check(expectation, question.replace("?", ".")).covered
    model = SpanCoverage([expectation], question=question).fit()
    for pasted in question, question.upper().rstrip("?"), question.split(". ")[-1]:
        dialogue = model.dialogue([pasted, pasted])
        assert (dialogue.coverage, dialogue.feedback) == (0, "neutral")
    assert model.transform([expectation, f"{question} {expectation}"]).tolist() == [
        [1],
        [1],
    ]


def test_the_words_of_the_question_earn_little():
    options = {"question": "How do the forces on the truck and the car compare?"}
    expectation = "The forces on the truck and the car are equal"
    assert (
        check(expectation, "There are forces on the truck and car", **options).coverage
        < 0.45
    )
    assert check(expectation, "They are equal", **options).covered


@pytest.mark.parametrize(
    ("expectation", "misconception", "answer"),
    [
        (
            "The earth orbits the sun",
            "The sun orbits the earth",
            "I think the sun orbits the earth",
        ),
        (
            "Seasons come from the tilt of the earth",
            ["Seasons come from the distance of the earth", "We are nearer in summer"],
            "Because we are nearer in summer",
        ),
        (
            "Both balls land at the same time",
            "The heavy ball lands first",
            "The heavy ball will land first.",
        ),
    ],
)
def test_a_misconception_is_reported_and_never_praised(
    expectation, misconception, answer
):
    model = SpanCoverage([expectation], misconceptions=[misconception]).fit()
    name = misconception if isinstance(misconception, str) else misconception[0]
    found = model.check([answer, expectation, "", SMALL_TALK])
    assert found["misconception"].tolist() == [name, "", "", ""]
    assert found["covered"].tolist() == [False, True, False, False]
    dialogue = model.dialogue([answer])
    assert (dialogue.misconception, dialogue.feedback) == (name, "negative")
    dialogue.add(expectation)
    assert (dialogue.misconception, dialogue.feedback) == (None, "very positive")


def test_a_misconception_beside_a_right_point_is_not_praised():
    model = SpanCoverage(POINTS, misconceptions=["Veins carry blue liquid"]).fit()
    dialogue = model.dialogue(["Valves stop backflow and veins carry blue liquid"])
    assert dialogue.covered[2]
    assert (dialogue.misconception, dialogue.feedback) == (
        "Veins carry blue liquid",
        "negative",
    )


@pytest.mark.parametrize(
    ("expectation", "function_words", "content_words"),
    [
        ("Das Herz pumpt das Blut in die Lunge", "das in die", "Herz pumpt Blut Lunge"),
        (
            "La sangre va de la aurícula a los pulmones",
            "la de a los",
            "sangre va aurícula pulmones",
        ),
        ("Det är en pump av muskler", "det är en av", "pump muskler"),
    ],
)
def test_function_words_weigh_little_in_other_languages(
    expectation, function_words, content_words
):
    assert not check(expectation, function_words).covered
    assert check(expectation, content_words).covered


def test_function_words_of_an_unlisted_language_are_learned_from_answers():
    answers = [f"yang dari pada {'k' * (n + 5)}" for n in range(25)]
    model = SpanCoverage(["darah yang dari jantung pada tubuh"])
    assert model.fit().transform(["yang dari pada"]) > 0.5
    assert model.fit(answers).transform(["yang dari pada"]) < 0.35


def test_one_foreign_looking_word_stays_a_content_word():
    assert check("Cells die in salt", "Cells in salt").missing_words == ["die"]


def test_check_has_a_row_for_each_answer_and_expectation(heart, model, monkeypatch):
    answers = [*heart.essays[:5], "", ["It beats.", heart.expectations[2]]]
    found = model.check(answers)
    assert found["answer"].tolist() == np.repeat(range(7), 6).tolist()
    assert_allclose(found["coverage"], model.transform(answers).ravel())
    assert found["sentence"].iloc[-4] == heart.expectations[2]
    assert model.check([]).empty
    monkeypatch.setattr("sklearn_lsa.matching.matcher._MAX_BATCH_CHARACTERS", 900)
    assert model.check(answers).round(9).equals(found.round(9))


def test_each_expectation_may_have_its_own_threshold():
    model = SpanCoverage(POINTS, threshold=[0.9, 0.6, 0.3]).fit()
    answer = "The heart pumps. It has a valve."
    assert model.explain(answer)["covered"].tolist() == [False, False, True]
    assert model.dialogue(answer).covered.tolist() == [False, False, True]


def test_full_marks_cover_a_point_and_zero_marks_seldom_do(read_data):
    answers = read_data("coverage/answers.csv.gz").query("set == 'asap_sas'")
    points = read_data("coverage/expectations.csv").query("set == 'asap_sas'")
    covers = {0: [], 3: []}
    for question, rows in answers.groupby(answers["question"].astype(str)):
        expected = points.loc[points["question"] == question, "expectation"]
        model = SpanCoverage(expected).fit()
        for score, found in covers.items():
            texts = rows.loc[rows["score"] == score, "text"].head(150)
            found.extend(model.transform(texts).max(axis=1) >= model.threshold)
    assert np.mean(covers[3]) >= 0.85
    assert np.mean(covers[0]) <= 0.25
