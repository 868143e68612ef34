"""Rubrics as teachers write them, quantities, doubts, hints and a judge."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from sklearn_lsa import PretrainedJudge, SpanCoverage

GRAVITY = "Gravity acts only vertically."
POINTS = ["The heart pumps blood.", "Valves stop backflow."]


def covered(points, answers, **options):
    return (SpanCoverage(points, **options).fit().transform(answers) >= 0.6).tolist()


@pytest.mark.parametrize(
    ("point", "right", "wrong"),
    [
        (
            "The sine is 3/5.",
            ["The sine is 0.6", "The sine is 60%", "The sine is 6/10"],
            [f"The sine is {value}." for value in ("0.9", "5/3", "4/5", "big")],
        ),
        (
            "2400 kg",
            ["2400kg", "2 400 kg", "2,400 kilograms", "2.4 tonnes"],
            ["2400 g", "2400 m", "240 kg"],
        ),
        (
            "The car has a mass of 2400kg.",
            ["The mass of the car is 2400 kg", "The car has a mass of 2400"],
            [
                "The car has a mass of 2400 g",
                "The car has a mass of 2400 N",
                "The car has a mass",
            ],
        ),
        ("It takes 2 minutes.", ["It takes 120 s"], ["It takes 2 hours"]),
        ("At the main function.", ["the main function"], ["At the first function."]),
        (
            "No horizontal force acts on the pumpkin.",
            ["There is no horizontal force on the pumpkin"],
            ["No. There is a force.", "no"],
        ),
        (
            GRAVITY,
            [
                f"{GRAVITY} Is that right?",
                "Gravity acts only vertically, right?",
                "Gravity does not act horizontally, only vertically",
            ],
            ["Gravity acts only horizontally."],
        ),
        (
            "The student should mention either: energy conservation OR work done",
            ["conservation of energy", "by the work done"],
            ["The student should mention either"],
        ),
        ("Must state either friction or drag", ["drag", "friction"], ["state"]),
        ("An OR gate outputs one", ["An OR gate outputs one"], ["an"]),
        ("States have rights", ["States have rights"], ["states"]),
    ],
)
def test_right_answers_cover_and_wrong_ones_do_not(point, right, wrong):
    assert covered([point], right) == [[True]] * len(right)
    assert covered([point], wrong) == [[False]] * len(wrong)


def test_what_tells_two_points_apart_is_required():
    points = [
        f"You need to know {what} vinegar was used in each container"
        for what in ("how much", "what type of")
    ]
    assert covered(points, points) == [[True, False], [False, True]]


@pytest.mark.parametrize(
    "turn",
    [
        "I don't know if gravity acts only vertically",
        "Not sure whether gravity acts only vertically.",
        "Does gravity act only vertically?",
        "Gravity acts only vertically?",
    ],
)
def test_a_question_or_a_doubt_claims_nothing(turn):
    model = SpanCoverage([GRAVITY], judge=lambda pairs: [1] * len(pairs)).fit()
    for each in model, clone(model).set_params(judge=None).fit():
        dialogue = each.dialogue([turn])
        assert (dialogue.feedback, dialogue.coverage) == ("neutral", 0)
        assert each.transform([turn]) == 0


def test_one_denial_does_not_void_a_paragraph(heart):
    paragraph = " ".join(heart.passages[:3]) + " The valves are not open."
    assert covered([paragraph], [paragraph.replace(" not open", " open")]) == [[True]]


def test_an_embedding_earns_credit_for_related_words():
    def embed(words):
        return [[word in ("stop", "prevent"), 0.1 * (word == "stop")] for word in words]

    answers = ["Valves prevent it"]
    assert covered(POINTS[1:], answers) == [[False]]
    assert covered(POINTS[1:], answers, vectorizer=embed) == [[True]]


def test_hints_come_in_order_before_blanks_and_are_saved():
    model = SpanCoverage(POINTS, hints=[["First?", "Second?"], None]).fit()
    dialogue = model.dialogue()
    assert dialogue.hint() == "First?"
    resumed = model.dialogue(json.loads(json.dumps(dialogue.turns)))
    assert resumed.hint(0) == "Second?"
    assert "___" in resumed.hint(0)
    assert "___" in resumed.hint(1)
    with pytest.raises(ValueError, match="each of the 2"):
        SpanCoverage(POINTS, hints=["Only one"]).fit()


def test_a_judge_moves_coverage_in_every_call():
    def judge(pairs):
        return [
            float("Flaps" in answer and "Valves" in point) for answer, point in pairs
        ]

    answers = ["Flaps keep it from going back.", "Valves cause backflow.", ""]
    assert covered(POINTS, answers) == [[False, False], [False, True], [False, False]]
    model = SpanCoverage(POINTS, judge=judge).fit()
    expected = [[False, True], [False, False], [False, False]]
    assert (model.transform(answers) >= 0.6).tolist() == expected
    assert model.check(answers)["covered"].tolist() == np.ravel(expected).tolist()
    dialogue = model.dialogue(answers[:1])
    assert dialogue.feedback == "very positive"
    for _ in range(4):
        dialogue.add("I like cats.")
    assert dialogue.covered.tolist() == expected[0]


def test_an_undecided_judge_changes_nothing(heart):
    plain = SpanCoverage(POINTS).fit()
    judged = SpanCoverage(POINTS, judge=lambda pairs: [0.5] * len(pairs)).fit()
    assert_allclose(
        judged.transform(heart.essays[:9]), plain.transform(heart.essays[:9])
    )


@pytest.mark.parametrize("opinions", [[2, 0], [0.5], [np.nan, 0]])
def test_a_judge_must_give_a_chance_for_each_pair(opinions):
    with pytest.raises(ValueError, match="from 0 to 1 for each"):
        SpanCoverage(POINTS, judge=lambda _: opinions).fit().transform(["Valves"])


@pytest.mark.pretrained
def test_the_pretrained_judge_reads_all_of_an_answer_and_its_labels(tmp_path):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "valves", "stop", "cat"]
    transformers.BertTokenizer({t: i for i, t in enumerate(tokens)}).save_pretrained(
        tmp_path
    )

    def opinions(labels):
        config = transformers.BertConfig(
            vocab_size=8,
            hidden_size=8,
            num_hidden_layers=1,
            num_attention_heads=1,
            initializer_range=1.0,
            id2label=dict(enumerate(labels)),
        )
        torch.manual_seed(0)
        transformers.BertForSequenceClassification(config).save_pretrained(tmp_path)
        answers = [
            "valves stop",
            "cat " * 120,
            "cat " * 720 + "valves " * 120,
            "valves " * 120,
        ]
        return PretrainedJudge(tmp_path)([(answer, "stop") for answer in answers])

    one = opinions(["entailment", "contradiction"])
    other = opinions(["contradiction", "entailment"])
    assert (one[0] - one[1]) * (other[0] - other[1]) < 0
    for found in one, other:
        assert found[2] >= max(found[1], found[3]) - 1e-6
    with pytest.raises(ValueError, match="Use one with 'entailment'"):
        opinions(["good", "bad"])


def test_small_talk_does_not_undo_a_judges_objection():
    def judge(pairs):
        return [0 if "cause" in answer else 0.5 for answer, _ in pairs]

    model = SpanCoverage(POINTS, judge=judge).fit()
    dialogue = model.dialogue(["Valves cause backflow.", "I like cats."])
    assert not dialogue.covered[1]
    assert dialogue.add("Valves stop backflow.")["covered"][1]


def test_a_denial_in_one_of_two_sentences_is_not_covered():
    point = "The forces are equal. They point in opposite directions."
    assert covered([point], [point.replace("are", "are not")]) == [[False]]


@pytest.mark.parametrize(
    ("point", "right", "wrong"),
    [
        ("The trip takes 90 minutes.", "It takes 1.5 hours", "The trip takes 90 days"),
        ("The speed is 10 m/s.", "The speed is 36 km/h", "The speed is 10 m/s^2"),
        ("The chance is 0.5.", "The chance is 50%", "The chance is 0.5%"),
        ("Water boils at 100 °C.", "Water boils at 100°C", "Water boils at 100 °F"),
        (
            "Must say that the war ended in 1945 OR 1946",
            "The war ended in 1946",
            "1946 was hot",
        ),
        ("Should mention one of: friction, drag or heat", "drag", "one"),
        ("DNA OR RNA", "RNA", "or"),
        (GRAVITY, f"Not sure if I spell it right but {GRAVITY}", "Not sure if it acts"),
    ],
)
def test_units_and_alternatives(point, right, wrong):
    assert covered([point], [right, wrong]) == [[True], [False]]
