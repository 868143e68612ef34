import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_lsa import AnswerGroups, EssayGrader

REFERENCE = {"heart": "The heart pumps blood.", "valves": ["Valves stop backflow."]}
MARKED = {
    "It pumps blood": 2,
    "The heart pumps": 1,
    "It makes some air": 0,
    "It is for blood": 1,
    "It digests our food": 0,
}


@pytest.fixture(scope="module")
def grader():
    X = pd.DataFrame({"text": [*MARKED], "prompt": "heart"})
    grader = EssayGrader(
        reference=REFERENCE, text_column="text", prompt_column="prompt"
    )
    return grader.fit(X, [*MARKED.values()])


def test_a_question_without_marks_is_scored_by_its_reference_and_flagged(grader):
    X = pd.DataFrame(
        {"text": ["Valves stop backflow", "Valves make noise"], "prompt": "valves"}
    )
    right, wrong = grader.predict(X)
    assert right - wrong > 1
    assert grader.assess(X)["needs_review"].all()


def test_a_reference_is_stored(grader, tmp_path):
    X = pd.DataFrame({"text": ["It pumps", "They stop it"], "prompt": [*REFERENCE]})
    grader.save(tmp_path / "g")
    for copy in EssayGrader.load(tmp_path / "g"), pickle.loads(pickle.dumps(grader)):
        assert_allclose(copy.predict(X), grader.predict(X))
        assert copy.reference == REFERENCE


def test_many_marks_overrule_a_misleading_reference(heart):
    marks = np.column_stack([heart.scores, heart.scores > 3])
    worst = heart.essays[heart.scores.argmin()]
    plain, misled = (
        EssayGrader(reference=r)
        .fit(heart.essays[:110], marks[:110])
        .score(heart.essays[110:], marks[110:])
        for r in (None, worst)
    )
    assert misled > plain - 0.05


def test_a_reference_needs_words():
    with pytest.raises(ValueError, match="has no words"):
        EssayGrader(reference=" ").fit([*MARKED], [*MARKED.values()])


def test_answers_that_say_the_same_share_a_group():
    same = ["freedom of speech"] * 4 + ["Freedom of speach.", "the freedoms of speech"]
    assert AnswerGroups().fit_predict(["to vote", *same]).tolist() == [1] + [0] * 6


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("valves do stop backflow", "valves do not stop backflow"),
        ("the charge is balanced", "the charge is unbalanced"),
        ("the speed is 5", "the speed is -5"),
        ("it has chambers inside", "it has four chambers inside"),
        ("about 100000", "about 10000"),
        ("x < 3", "x > 3"),
        ("the sun orbits the earth", "the earth orbits the sun"),
        ("cells divide by mitosis", "cells divide by meiosis"),
        ("bulb A", "bulb"),
        ("type I error", "type II error"),
        ("B", "A and B"),
        ("pumps blood", "rarely pumps blood"),
        ("yes", "?"),
    ],
)
def test_answers_that_differ_are_never_joined(one, other):
    assert AnswerGroups().fit_predict([one] * 9 + [other])[-1] == 1
