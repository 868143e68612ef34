import re

import pytest
from numpy.testing import assert_allclose

from sklearn_lsa import EssayGrader
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.features import vocabulary
from sklearn_lsa.grading.frequencies import DocumentFrequencies


@pytest.fixture(scope="module")
def grader(heart):
    return EssayGrader(language="english").fit(heart.essays[:30], heart.scores[:30])


def test_misspellings_cost_more_with_a_language(heart, grader):
    plain = EssayGrader().fit(heart.essays[:30], heart.scores[:30])
    essays = heart.essays[30:60]
    wrong = [re.sub(r"\b([a-z]{3})([a-z]{5,})", r"\1q\2", text) for text in essays]
    with_list, without = (
        (g.predict(essays) - g.predict(wrong)).mean() for g in (grader, plain)
    )
    assert with_list > without + 0.1


@pytest.mark.parametrize(
    ("text", "is_misspelled"),
    [
        ("We recieve it", True),
        ("We met Zorblat in 1987", False),
        ("The colour and color of the centre and center", False),
        ("We memorise the fertiliser", False),
        ("It is a chordae", False),
    ],
)
def test_what_counts_as_a_misspelling(heart, text, is_misspelled):
    scored, essay = Essays.from_texts(heart.essays[:30]), Essays.from_texts([text])
    frequencies = DocumentFrequencies().fit(scored).transform(essay)
    block = vocabulary.Vocabulary(
        "english", ["The chordae hold the valve."], heart.scores
    )
    assert (block.measure(essay, frequencies)[0, 0] > 0) == is_misspelled


@pytest.mark.parametrize(
    ("language", "message"),
    [("klingon", "portuguese"), ("finnish", "not seem to be in Finnish")],
)
def test_a_wrong_language_is_refused(heart, language, message):
    with pytest.raises(ValueError, match=message):
        EssayGrader(language=language).fit(heart.essays[:30], heart.scores[:30])


def test_a_saved_grader_gives_the_same_scores_or_says_why_not(
    heart, grader, tmp_path, monkeypatch
):
    grader.save(tmp_path / "g")
    loaded, new = EssayGrader.load(tmp_path / "g"), heart.essays[30:40]
    assert_allclose(loaded.predict(new), grader.predict(new))
    monkeypatch.setattr(vocabulary, "list_digest", lambda _: "another")
    with pytest.raises(ValueError, match="another version of wordfreq"):
        loaded.predict(new)


def test_rare_words_that_no_scored_essay_has_earn_nothing(heart):
    scored = Essays.from_texts(heart.essays[:30])
    essays = Essays.from_texts(["It pumps", "It pumps ubiquitous meticulous paradigms"])
    frequencies = DocumentFrequencies().fit(scored).transform(essays)
    plain, padded = vocabulary.Vocabulary("english", [], heart.scores).measure(
        essays, frequencies
    )
    assert (padded[1:] <= plain[1:]).all()


@pytest.mark.parametrize(
    ("text", "has_slip"),
    [
        ("It pumps , and rests.", True),
        ("It pumps,then rests.", True),
        ("It pumps. then it rests.", True),
        ("It pumps 1,000 or .5 litres, e.g. at rest. Then it stops ...", False),
    ],
)
def test_what_counts_as_a_slip_of_punctuation(heart, text, has_slip):
    scored, essay = Essays.from_texts(heart.essays[:30]), Essays.from_texts([text])
    frequencies = DocumentFrequencies().fit(scored).transform(essay)
    block = vocabulary.Vocabulary("english", [], heart.scores)
    assert (block.measure(essay, frequencies)[0, 3] > 0) == has_slip


def test_correctness_starts_at_no_weight_where_length_decides_the_marks(heart):
    essays = heart.essays[:30]
    marks = [len(text.split()) ** 0.5 for text in essays]
    wrong = [re.sub(r"\b([a-z]{3})([a-z]{5,})", r"\1q\2", text) for text in essays]
    plain, listed = (
        EssayGrader(language=language).fit(essays, marks).predict(wrong).mean()
        for language in (None, "english")
    )
    assert listed == pytest.approx(plain, abs=0.2)
