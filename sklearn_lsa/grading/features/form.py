"""Measures of length, vocabulary and sentence form that need no dictionary."""

import numpy as np

from sklearn_lsa.arrays import Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.text.ngrams import character_tokens

#: The columns that count distinct bigrams and words.
LENGTH_COLUMNS = [0, 1]
#: Those, and the columns that count known words and letters.
SIZE_COLUMNS = [0, 1, 2, 9]

# Shares of the scored essays that use a word.
_RARE = 0.02
_COMMON = 0.2
_SMOOTHING = 0.002
_LONG_WORD = 7
_PUNCTUATION = {
    "commas": ",，、،",
    "full_stops": ".。।",
    "questions_and_exclamations": "?!？！؟",
    "quotation_marks": '"“”«»「」',
    "other_punctuation": ";:(-；：（؛",
}
_KIND_OF_MARK = {
    mark: kind for kind, marks in enumerate(_PUNCTUATION.values(), 2) for mark in marks
}
# About the most that prose has for each word. A short text may have a few more.
_MAX_PER_WORD = {
    "sentences": 0.14,
    "capitals": 0.5,
    "commas": 0.12,
    "full_stops": 0.16,
    "questions_and_exclamations": 0.05,
    "quotation_marks": 0.12,
    "other_punctuation": 0.05,
}
_MAX_EXTRA = 2
_STUFFING_PENALTY = 3


def measure_form(essays: Essays, frequencies: WordFrequencies) -> dict[str, Scores]:
    """Measure each essay. Words and bigrams count once, however often they are used."""
    total = essays.per_essay
    new_word, new_bigram = frequencies.new_word, frequencies.new_bigram
    n_words, n_distinct, n_bigrams = total(), total(new_word), total(new_bigram)
    word_share = frequencies.word_df / frequencies.n_documents
    bigram_share = frequencies.bigram_df / frequencies.n_documents
    known = new_word & (word_share > 0)
    letters = essays.word_lengths
    n_sentences, sentence_lengths = _sentence_measures(essays)

    # Running counts are scaled to the share of the text that says something new.
    new_share = _ratio(n_bigrams + 1, n_words)
    running = {"sentences": n_sentences, **_count_characters(essays.texts)}
    counts = {
        "bigrams": n_bigrams + 1,
        "words": n_distinct,
        "known_words": total(known),
        "long_words": total(known & (letters >= _LONG_WORD)),
        "rare_words": total(known & (word_share < _RARE)),
        "uncommon_words": total(known & (word_share >= _RARE) & (word_share < _COMMON)),
        "common_words": total(known & (word_share >= _COMMON)),
        "known_bigrams": total(new_bigram & (bigram_share > 0)),
        "common_bigrams": total(new_bigram & (bigram_share > _RARE)),
        "letters": new_share * total(letters),
        **{
            name: new_share * _discount_stuffing(count, _MAX_PER_WORD[name] * n_words)
            for name, count in running.items()
        },
    }
    surprisal = -np.log(word_share + _SMOOTHING)
    return {
        **{name: np.sqrt(count) for name, count in counts.items()},
        "lexical_diversity": _ratio(n_distinct, np.sqrt(n_bigrams + 1)),
        "word_length": _ratio(total(letters), n_words),
        "distinct_word_length": _ratio(total(letters * new_word), n_distinct),
        "unknown_word_share": _ratio(n_distinct - counts["known_words"], n_distinct),
        "word_surprisal": _ratio(total(surprisal * new_word), n_distinct),
        "unknown_bigram_share": _ratio(n_bigrams - counts["known_bigrams"], n_bigrams),
        "new_bigram_share": new_share,
        **{name: np.log1p(length) for name, length in sentence_lengths.items()},
    }


def comma_rates(essays: Essays) -> tuple[Scores, Scores]:
    """Return the commas for each word, and how many of those are more than in prose."""
    commas, n_words = _count_characters(essays.texts)["commas"], essays.per_essay()
    excess = commas - _MAX_PER_WORD["commas"] * n_words - _MAX_EXTRA
    return _ratio(commas, n_words), _ratio(excess.clip(min=0), n_words)


def _sentence_measures(essays: Essays) -> tuple[Scores, dict[str, Scores]]:
    """Return the number of sentences, and measures of their length."""
    n = essays.n_essays
    opens, lengths = essays.whole_sentences()
    owners = essays.sentence_essays[opens]
    n_sentences = np.bincount(owners, minlength=n).astype(float)
    mean = _ratio(np.bincount(owners, lengths, n), n_sentences)
    squares = np.bincount(owners, (lengths - mean[owners]) ** 2, n)
    longest = np.zeros(n)
    np.maximum.at(longest, owners, lengths)
    return n_sentences, {
        "sentence_length": mean,
        "sentence_length_spread": np.sqrt(_ratio(squares, n_sentences)),
        "longest_sentence": longest,
    }


def _count_characters(texts: list[str]) -> dict[str, Scores]:
    """Count each text's capitals, and its marks of each kind."""
    code_points, owners = character_tokens(texts)
    points = code_points.astype(np.intp)
    names = ["other", "capitals", *_PUNCTUATION]
    kinds = np.zeros(points.max(initial=0) + 1, np.intp)
    for point in np.flatnonzero(np.bincount(points)).tolist():
        kinds[point] = _KIND_OF_MARK.get(chr(point), chr(point).isupper())
    counts = np.bincount(
        kinds[points] + len(names) * owners, minlength=len(names) * len(texts)
    )
    return dict(zip(names[1:], counts.reshape(-1, len(names)).T[1:] * 1.0, strict=True))


def _discount_stuffing(count: Scores, limit: Scores) -> Scores:
    """Let a count fall again past what prose has, so that stuffing earns nothing."""
    return count * _ratio(limit + _MAX_EXTRA, count).clip(max=1) ** _STUFFING_PENALTY


def _ratio(part: np.ndarray, whole: Scores) -> Scores:
    return part / np.maximum(whole, 1)
