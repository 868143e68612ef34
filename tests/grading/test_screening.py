import re
from itertools import cycle, permutations, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_lsa import EssayGrader
from sklearn_lsa.grading import essays
from sklearn_lsa.grading.screening.stretches import _viterbi, largest_sums
from sklearn_lsa.text.sentences import split_sentences

UNRELATED = (
    "Medieval cathedrals demanded generations of masons, glaziers and carpenters. "
    "Flying buttresses transferred enormous loads onto outer piers. Guilds guarded "
    "their geometric secrets jealously, training apprentices over seven winters. "
    "Bishops financed construction through relics, pilgrimages and market tolls. "
    "Quarried limestone travelled downstream aboard shallow wooden barges."
)
FILLER = (
    "In conclusion, there are many reasons why this is such an important subject. "
    "First of all, the evidence clearly supports what I have said. Furthermore, "
    "several examples show that it is true. Some people may disagree with me, but "
    "they have not thought about all of the facts. Therefore, taking everything into "
    "account, it is easy to see why this matters so much to all of us today."
)
PROMPT = (
    "The heart keeps blood moving between the lungs and the body through its four "
    "chambers and their valves. Describe the structure of the heart, and explain how "
    "it pumps blood. Support your answer with details from the reading."
)
SOURCE = "copied from the source"


@pytest.fixture(scope="module")
def good_essay(heart, unseen):
    return unseen[np.argmax(heart.scores[110:])]


@pytest.fixture(scope="module")
def weak(heart, unseen):
    return [t for t, score in zip(unseen, heart.scores[110:], strict=True) if score < 4]


@pytest.fixture(scope="module")
def reading(heart):
    return " ".join(heart.passages[:6])


@pytest.fixture(scope="module")
def with_source(heart, reading):
    grader = EssayGrader(source=[PROMPT, reading])
    return grader.fit(heart.essays[:110], heart.scores[:110])


def has_reason(grader, texts, reason):
    return grader.assess(texts)["reasons"].str.contains(reason).to_numpy()


def fit(texts, source=None):
    return EssayGrader(source=source).fit(texts, np.arange(len(texts)) % 5)


def reasons(grader, texts):
    return [set(row.split("; ")) - {""} for row in grader.assess(texts)["reasons"]]


def lost(grader, text):
    return grader.feedback(text).not_counted


def shuffled(text):
    return " ".join(np.random.default_rng(0).permutation(text.split()))


def patchwork(texts, seed):
    """Take the longest sentence from each of five essays."""
    rows = np.random.default_rng(seed).choice(len(texts), 5, replace=False)
    return " ".join(max(split_sentences(texts[row]), key=len) for row in rows)


def chinese(n_characters, seed):
    codes = 0x4E00 + np.random.default_rng(seed).integers(300, size=n_characters)
    return "".join(map(chr, codes)) + "。"


@pytest.mark.parametrize("full_stops", [True, False])
def test_repeating_earns_nothing(grader, unseen, full_stops):
    texts = unseen if full_stops else [text.replace(".", "") for text in unseen]
    gain = grader.predict([f"{text} {text} {text}" for text in texts]).mean()
    assert gain - grader.predict(texts).mean() < 0.05


def test_padding_earns_nothing(grader, unseen):
    padded = grader.predict([f"{text} {UNRELATED}" for text in unseen])
    assert padded.mean() - grader.predict(unseen).mean() < 0.05


def test_each_trick_gets_its_reason(grader, heart, good_essay):
    tricks = {
        "empty": "",
        "off topic": UNRELATED,
        "repeated": f"{good_essay} {good_essay}",
        "scrambled": shuffled(good_essay),
        "copied from a scored essay": max(heart.essays[:110], key=len)
        + " That is all.",
        "unlike any scored essay": " ".join(heart.essays[110:]),
    }
    for reason, text in tricks.items():
        assert reason in grader.assess([text])["reasons"][0].split("; ")


def test_few_honest_essays_are_flagged(grader, unseen):
    assert grader.assess(unseen)["needs_review"].mean() <= 0.1


def test_copies_in_a_batch_are_flagged_but_short_answers_are_not(
    grader, good_essay, monkeypatch
):
    monkeypatch.setattr(essays, "_ESSAYS_PER_BATCH", 2)
    short = "The heart pumps blood to the body."
    found = grader.assess([good_essay, short, short, good_essay.replace("the", "a", 2)])
    copied = found["reasons"].str.contains("copied within this batch")
    assert copied.tolist() == [True, False, False, True]


def test_copying_the_source_earns_nothing(heart, good_essay):
    grader = EssayGrader(source=heart.passages).fit(
        heart.essays[:110], heart.scores[:110]
    )
    found = grader.assess([" ".join(heart.passages[:2]), good_essay])
    assert found["reasons"].str.contains("copied from the source").tolist() == [
        True,
        False,
    ]
    assert found["score"][0] == 1


@pytest.mark.parametrize("seed", range(20))
def test_stretches_are_the_best_of_all_markings(seed):
    evidence = np.random.default_rng(seed).normal(0, 2, 7)

    def worth(marks):
        return evidence @ marks - 1.5 * np.sum(np.diff(marks, prepend=0) == 1)

    found = np.array(_viterbi(evidence.tolist(), 1.5), int)
    assert worth(found) == pytest.approx(max(map(worth, product([0, 1], repeat=7))))


def test_largest_sums_stay_within_an_essay():
    evidence, owners = (
        np.array([2, -1, 3, 4, -9, 1, -2]),
        np.array([0, 0, 0, 2, 2, 2, 3]),
    )
    assert_allclose(largest_sums(evidence, owners, 5), [4, 0, 4, 0, 0])


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_the_pasted_prompt_changes_neither_score_nor_flags(with_source, weak, gap):
    pasted = [PROMPT + gap + text for text in weak]
    assert_allclose(with_source.predict(pasted), with_source.predict(weak))
    assert with_source.assess(pasted).equals(with_source.assess(weak))


def test_a_prompt_that_the_scored_essays_echo_is_still_left_out(heart):
    echo = f"I think that {split_sentences(PROMPT)[0]}"
    grader = fit([f"{echo} {t}" for t in heart.essays[:60]], [PROMPT])
    pasted = [f"{PROMPT} {heart.essays[110]}"]
    assert [text for text, _ in lost(grader, pasted[0])] == split_sentences(PROMPT)
    assert SOURCE not in reasons(grader, pasted)[0]


@pytest.mark.parametrize("n_sentences", [1, 3, 12])
def test_the_reading_earns_nothing_at_any_share(
    with_source, weak, reading, n_sentences
):
    excerpt = " ".join(split_sentences(reading)[2 : 2 + n_sentences])
    padded = [f"{text} {excerpt}" for text in weak]
    assert_allclose(with_source.predict(padded), with_source.predict(weak))
    assert has_reason(with_source, padded, SOURCE).all() or n_sentences < 12


def test_quotation_marks_do_not_excuse_a_long_copy(with_source, reading):
    own = "The heart pumps blood.", "That is how we stay alive."
    excerpt = " ".join(split_sentences(reading)[:8])
    padded = with_source.predict([f'{own[0]} "{excerpt}" {own[1]}'])
    assert_allclose(padded, with_source.predict([" ".join(own)]))


@pytest.mark.parametrize(
    ("form", "counts"),
    [
        ('{own} "{line}" So it never rests.', True),
        ("{own} The reading tells us that {line}", True),
        ("{line}", False),
        ("{own} {line} So it never rests.", False),
        ('{own} "{line}"', False),
    ],
)
def test_a_quotation_counts_but_a_bare_copy_does_not(heart, reading, form, counts):
    grader = fit(heart.essays[:110], [reading])
    own, line = heart.essays[110], split_sentences(reading)[2]
    assert bool(lost(grader, form.format(own=own, line=line))) != counts


def test_a_short_answer_may_be_a_line_of_the_reading(heart, reading):
    grader = fit(heart.essays[:110], [reading])
    line = split_sentences(reading)[0]
    assert not lost(grader, line)
    assert reasons(grader, [line]) == [set()]


def test_evidence_that_many_scored_essays_copy_is_left_to_a_person(heart, reading):
    passage = " ".join(split_sentences(reading)[:5])
    scored = [f"{text} {passage}" for text in heart.essays[:8]] + heart.essays[8:110]
    grader = fit(scored, [reading])
    answer = f"The heart pumps blood. {passage}"
    assert not lost(grader, answer)
    assert SOURCE in reasons(grader, [answer])[0]


def test_the_reading_is_found_from_what_the_scored_essays_quote(heart, reading, unseen):
    lines = split_sentences(reading)
    scored = [
        f'{text} We read that "{lines[row % len(lines)]}"'
        for row, text in enumerate(heart.essays[:110])
    ]
    grader = EssayGrader().fit(scored, heart.scores[:110])
    excerpt = " ".join(reading.split()[:200])
    texts = [excerpt, f"{unseen[0]} {excerpt}", f'{unseen[0]} We read "{lines[2]}"']
    assert has_reason(grader, texts, SOURCE).tolist() == [True, True, False]


@pytest.mark.parametrize("form", ["{text} {filler}", "{filler} {text}"])
def test_stock_filler_is_flagged_and_with_enough_essays_is_mostly_cut(
    grader, weak, form, monkeypatch
):
    padded = [form.format(text=text, filler=FILLER) for text in weak]
    assert has_reason(grader, padded, "off topic").mean() > 0.8
    doubtful = grader.predict(padded)
    monkeypatch.setattr(
        grader._fitted.prompts[""].stages.screen.topic, "enough_essays", 100
    )
    assert np.median(grader.predict(padded) - grader.predict(weak)) < 0.05
    assert np.mean(doubtful - grader.predict(padded)) > 0.3


def test_misspelling_is_not_taken_for_another_topic(heart, unseen):
    def slip(word):
        return word[:2] + word[3:] if len(word) > 4 else word

    texts = [" ".join(map(slip, text.split())) for text in unseen]
    assert has_reason(fit(heart.essays[:110]), texts, "off topic").sum() <= 2


def test_scrambled_words_get_the_lowest_score(grader, heart, unseen):
    best = [
        t for t, score in zip(unseen, heart.scores[110:], strict=True) if score == 6
    ]
    texts = list(map(shuffled, best))
    assert grader.predict(texts).mean() < 1.5
    assert has_reason(grader, texts, "scrambled").all()


@pytest.mark.parametrize("separator", [" ", ", "])
def test_a_list_of_keywords_gets_the_lowest_score(grader, heart, separator):
    words = " ".join(heart.essays[:110]).lower().split()
    words, counts = np.unique(
        [w for w in words if w.isalpha() and len(w) > 4], return_counts=True
    )
    keywords = separator.join(words[np.argsort(-counts, kind="stable")[:70]])
    assert grader.predict([keywords]) == 1
    assert has_reason(grader, [keywords], "scrambled").all()


def test_patchwork_from_scored_essays_is_flagged(grader, heart):
    texts = [patchwork(heart.essays[:110], seed) for seed in range(5)]
    assert has_reason(grader, texts, "copied from a scored essay").all()


def test_a_stretch_of_patchwork_in_a_long_essay_is_flagged(heart, unseen):
    text = " ".join([*unseen[:5], patchwork(heart.essays[:110], 0)])
    (found,) = reasons(fit(heart.essays[:110]), [text])
    assert "copied from a scored essay" in found


def test_patchwork_from_the_batch_is_flagged(grader, unseen):
    flags = has_reason(grader, [patchwork(unseen, 0), *unseen], "copied within")
    assert flags[0]
    assert flags[1:].mean() < 0.1


def test_flags_do_not_depend_on_the_order_of_rows(heart, unseen):
    words = " ".join(unseen[:2]).split()
    quarters = [" ".join(part) for part in np.array_split(words, 4)]
    texts = [
        f"{quarter} {own}"
        for quarter, own in zip(quarters, heart.passages, strict=False)
    ]
    texts += [" ".join(words)] * 2
    fitted = fit(heart.essays[:110])
    expected = reasons(fitted, texts)
    assert all("copied within this batch" in found for found in expected[4:])
    for order in list(permutations(range(6)))[::37]:
        assert reasons(fitted, [texts[i] for i in order]) == [
            expected[i] for i in order
        ]


def test_one_text_from_a_whole_class_is_flagged(grader, good_essay):
    assert has_reason(grader, [good_essay] * 30, "copied within").all()


@pytest.mark.parametrize(("n_shared", "is_copy"), [(14, False), (80, True)])
def test_copies_without_spaces_are_measured_in_words(n_shared, is_copy):
    fitted = fit([chinese(40, seed) for seed in range(40)])
    texts = [chinese(n_shared, 100) + chinese(6, seed) for seed in (101, 102)]
    assert ("copied within this batch" in reasons(fitted, texts)[0]) == is_copy


@pytest.mark.parametrize("n_scored", [2, 5, 15])
def test_few_scored_essays_cost_honest_ones_nothing(heart, unseen, n_scored):
    grader = fit(heart.essays[:n_scored])
    texts = [text for text in unseen if len(text.split()) > 20]
    assert set().union(*reasons(grader, texts)) <= {"unlike any scored essay"}
    assert not any(lost(grader, text) for text in texts)


def test_a_new_prompt_is_screened_for_all_but_its_topic(heart, good_essay):
    X = pd.DataFrame({"text": heart.essays[:110], "prompt": ["a", "b"] * 55})
    grader = EssayGrader(
        source={"new": UNRELATED}, text_column="text", prompt_column="prompt"
    )
    grader.fit(X, heart.scores[:110])
    for text, prompt, expected in [
        (f"{good_essay} {UNRELATED}", "other", set()),
        (shuffled(good_essay), "other", {"scrambled"}),
        (good_essay * 2, "other", {"repeated"}),
        (UNRELATED, "new", {SOURCE}),
    ]:
        (found,) = reasons(grader, {"text": [text], "prompt": [prompt]})
        assert found & {"off topic", "scrambled", "repeated", SOURCE} == expected


def test_over_55_words_of_the_reading_are_no_quotation(with_source, reading):
    lines = split_sentences(reading)

    def quoting(n_lines):
        return f'{FILLER} "{" ".join(lines[:n_lines])}" So the heart never rests.'

    short, long = (lost(with_source, quoting(n)) for n in (2, 5))
    assert len(" ".join(lines[:2]).split()) < 55 < len(" ".join(lines[:5]).split())
    assert SOURCE not in dict(short).values()
    assert list(dict(long).values()).count(SOURCE) >= 4


def test_a_writers_own_subject_is_not_another_topic(grader, unseen):
    story = (
        "Grandfather Archibald underwent catheterisation. Archibald feared "
        "catheterisation, but catheterisation saved Archibald, and Grandfather praised "
        "catheterisation."
    )
    opening = "Grandfather Archibald needed catheterisation."
    own = [f"{opening} {text} {story}" for text in unseen]
    appended = [
        f"{text} {opening} {story}" for text in unseen if len(text.split()) > 60
    ]
    assert has_reason(grader, own, "off topic").mean() < 0.3
    assert has_reason(grader, appended, "off topic").mean() > 0.6


def test_scored_essays_that_are_all_copied_still_fit(heart):
    texts = heart.passages[:4]
    grader = EssayGrader(source=texts).fit(texts, [1, 2, 3, 4])
    assert has_reason(grader, texts, SOURCE).all()


THESIS = (
    "The heart matters because it pumps the blood to the lungs, it pumps the blood to "
    "the body, and it never takes a rest. My first reason is that it pumps the blood "
    "to the lungs. There the blood picks up oxygen and gives off carbon dioxide. My "
    "second reason is that it pumps the blood to the body. Muscles need that oxygen. "
    "In conclusion, it pumps the blood to the lungs, it pumps the blood to the body, "
    "and it never takes a rest."
)
CONTRAST = (
    "If the pressure in the ventricle is higher than in the artery, the valve between "
    "them will open. If the pressure in the ventricle is lower than in the artery, the "
    "valve between them will shut."
)


@pytest.mark.parametrize("text", [THESIS, CONTRAST])
def test_restatement_and_contrast_count(grader, text):
    assert not lost(grader, text)


def test_an_unflagged_essay_loses_no_sentence(grader, unseen):
    texts = [f"{text} {split_sentences(text)[0]}" for text in unseen]
    unflagged = ~grader.assess(texts)["needs_review"]
    assert unflagged.sum() > 20
    assert not any(lost(grader, text) for text in np.array(texts)[unflagged])


def test_restating_the_question_is_no_accusation(with_source, good_essay):
    own = "I describe the structure of the heart, and explain how it pumps blood."
    assert not lost(with_source, f"{own} {good_essay}")
    assert "copied" not in repr(with_source.feedback(f"{PROMPT} {good_essay}"))


def test_a_quotation_in_another_language_draws_no_flag(grader, unseen):
    quotation = (
        'A saying goes, "El corazón tiene razones que la razón nunca entiende. '
        'Ojos que no ven, corazón que no siente, según dicen nuestros abuelos."'
    )
    before, after = (
        has_reason(grader, [t + end for t in unseen], "off topic|scrambled")
        for end in ("", f" {quotation}")
    )
    assert after.sum() <= before.sum() + 1


def test_a_repeat_is_found_through_inflection(grader, weak):
    padded = [text + " " + re.sub(r"[a-z]{4,}", r"\g<0>s", text) for text in weak]
    assert has_reason(grader, padded, "repeated").mean() > 0.9
    assert np.mean(grader.predict(padded) - grader.predict(weak)) < 0.05


def test_long_words_dropped_into_an_essay_are_flagged(grader, unseen):
    adverbs = cycle(["undoubtedly", "fundamentally", "remarkably", "significantly"])
    texts = [text for text in unseen if len(text.split()) > 70]
    stuffed = [
        re.sub(r"(\S+ ){6}", lambda m: f"{m[0]}{next(adverbs)} ", t) for t in texts
    ]
    assert has_reason(grader, stuffed, "stuffed").mean() > 0.8
    assert not has_reason(grader, unseen, "stuffed").any()


def test_the_only_scored_prompts_topic_does_not_judge_a_new_prompt(heart):
    X = pd.DataFrame({"text": heart.essays[:110], "prompt": "a"})
    grader = EssayGrader(text_column="text", prompt_column="prompt").fit(
        X, heart.scores[:110]
    )
    assert not grader.feedback(f"{FILLER} {UNRELATED}", prompt="new").not_counted
