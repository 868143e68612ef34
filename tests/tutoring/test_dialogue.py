import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.preprocessing import normalize

from sklearn_lsa import SpanCoverage

SHARES = ["new_relevant", "old_relevant", "new_irrelevant", "old_irrelevant"]

either_span = pytest.mark.parametrize("positive", [True, False])


def assert_sound(model, turns):
    """Check what holds of any dialogue that ends by saying the first expectation."""
    trace = model.trace(turns)
    coverage, gain = (
        trace.pivot(index="turn", columns="expectation", values=name).to_numpy()
        for name in ("coverage", "gain")
    )
    assert np.diff(coverage, axis=0).min() >= 0
    assert coverage[-1, 0] == coverage.max() == 1
    assert_allclose(np.cumsum(gain**2, axis=0), coverage**2, atol=1e-7)
    assert trace[SHARES].min(axis=None) >= 0
    assert_allclose(trace[SHARES].sum(axis=1), 1)
    prefixes = [turns[:stop] for stop in range(1, len(turns) + 1)]
    assert_allclose(model.transform(prefixes), coverage, atol=1e-6)


@either_span
@pytest.mark.parametrize("seed", range(12))
def test_properties_on_vectors(seed, positive):
    rng = np.random.default_rng(seed)
    n_dimensions, lean = rng.choice([2, 5, 40]), seed % 3 / 2
    targets = rng.normal(lean, size=(3, n_dimensions))
    turns = rng.normal(lean, size=(24, n_dimensions)) * 10 ** rng.normal(size=(24, 1))
    turns[3], turns[6], turns[9], turns[-1] = 0, turns[1], -turns[2], targets[0]
    turns[12] = turns[4] * (1 + 1e-3 * rng.normal(size=n_dimensions))
    assert_sound(SpanCoverage(targets, "passthrough", positive).fit(), turns)


@either_span
@pytest.mark.parametrize("unit", ["sentence", "word"])
@pytest.mark.parametrize("seed", range(3))
def test_properties_on_text(heart, model, heart_sentences, seed, unit, positive):
    turns = np.random.default_rng(seed).choice(heart_sentences, 15).tolist()
    turns += ["", turns[0], heart.essays[seed], heart.expectations[0]]
    assert_sound(model.set_params(unit=unit, positive=positive).fit(), turns)


def test_shares_follow_their_definition():
    rng = np.random.default_rng(0)
    target, *turns = normalize(rng.normal(0.3, size=(9, 10)))
    trace = SpanCoverage([target], "passthrough").fit().trace(turns)
    for n, turn in enumerate(turns):
        earlier = np.reshape(turns[:n], (n, 10))
        outside = np.eye(10) - np.linalg.pinv(earlier) @ earlier
        new = turn @ outside @ turn
        new_relevant = max(0, turn @ normalize([outside @ target])[0]) ** 2
        old_relevant = max(0, max(0, turn @ target) ** 2 - new_relevant)
        expected = new_relevant, old_relevant, new - new_relevant
        assert_allclose(trace.loc[n, SHARES[:3]].tolist(), expected, atol=1e-9)


@either_span
def test_feedback_on_table_2(table_2_vectors, positive):
    expectation, turns = table_2_vectors
    model = SpanCoverage(expectation, "passthrough", positive).fit()
    trace = model.trace([*turns, turns[2], turns[3], np.zeros(5), turns[0]])
    assert trace["feedback"].tolist() == [
        "very positive",
        "non-positive",
        "very positive",
        "non-positive",
        "non-positive",
        "mildly positive",
        "negative",
        "neutral",
        "mildly positive",
    ]


def test_a_small_gain_that_completes_an_expectation_is_praised():
    model = SpanCoverage([[0.59, 0.2, 0.78]], "passthrough").fit()
    last = model.trace(np.eye(3)[:2]).iloc[-1]
    assert last["gain"] < 0.3
    assert (last["covered"], last["feedback"]) == (True, "very positive")


def test_a_lesson_from_start_to_end():
    points = ["The heart pumps blood.", "Lungs add oxygen.", "Valves stop backflow."]
    dialogue = SpanCoverage(points).fit().dialogue()
    assert (dialogue.next_expectation, dialogue.feedback) == (0, "neutral")
    for turn, feedback, covered, prompt in [
        (points[0], "very positive", [True, False, False], 1),
        ("Can we have lunch?", "non-positive", [True, False, False], 1),
        ("Can we have lunch?", "negative", [True, False, False], 1),
        ("It has a valve.", "very positive", [True, False, False], 2),
        ("...", "neutral", [True, False, False], 2),
        (points[0], "mildly positive", [True, False, False], 2),
        (" ".join(points[1:]), "very positive", [True, True, True], None),
    ]:
        assert not dialogue.done
        assert dialogue.add(turn)["covered"].tolist() == covered
        assert (dialogue.feedback, dialogue.next_expectation) == (feedback, prompt)
    assert dialogue.done


def test_add_gives_the_rows_of_trace(model, heart_sentences):
    dialogue = model.dialogue()
    assert dialogue.trace().empty
    rows = pd.concat(map(dialogue.add, heart_sentences[:4]), ignore_index=True)
    assert_frame_equal(rows, model.trace(" ".join(heart_sentences[:4])))
    assert_frame_equal(rows, dialogue.trace())


def test_saved_between_turns(model, heart, table_2_vectors):
    expectation, vectors = table_2_vectors
    numeric = SpanCoverage(expectation, "passthrough").fit()
    for each, (*earlier, last) in (model, heart.essays[:3]), (numeric, vectors):
        dialogue = each.dialogue(earlier)
        from_json = each.dialogue(json.loads(json.dumps(dialogue.turns)))
        from_pickle = pickle.loads(pickle.dumps(dialogue))
        expected = dialogue.add(last)
        assert_frame_equal(from_json.add(last), expected)
        assert_frame_equal(from_pickle.add(last), expected)


def test_nothing_outside_a_dialogue_changes_it(model, heart):
    expected = model.trace(heart.expectations[:2])
    dialogue = model.dialogue(heart.expectations[:1])
    model.dialogue(["Quite other words."])
    model.set_params(expectations=["zebra"]).fit()
    dialogue.coverage[:] = 1
    dialogue.turns.clear()
    with pytest.raises(ValueError, match="turn is missing"):
        dialogue.add(None)
    dialogue.add(heart.expectations[1])
    assert_frame_equal(dialogue.trace(), expected)
