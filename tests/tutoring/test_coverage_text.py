"""What text covers."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_lsa import LSASpace, LSAVectorizer, SpanCoverage, WordCounter
from sklearn_lsa.text.sentences import split_sentences

# From Hu et al. (2003).
PUMPKIN = "The pumpkin will land in the runner's hands."
TURNS = [
    "I think, correct me if I am wrong, it will not land before or behind the man.",
    "The reason is clear, they have the same horizontal speed.",
    "The pumpkin will land in the runner's hand.",
    "Did I say anything wrong?",
    "Come on, I thought I have said that.",
]

each_unit = pytest.mark.parametrize("unit", ["auto", "sentence", "word"])


@pytest.fixture(scope="module")
def textbooks(read_data):
    return read_data("corpora/openstax_passages.csv.gz")


@pytest.fixture(scope="module")
def physics_space(textbooks):
    passages = textbooks.query("book == 'physics'")["text"]
    return FrozenEstimator(LSAVectorizer().fit(passages))


@each_unit
@pytest.mark.parametrize("space", ["physics_space", "heart_space", None])
def test_the_pumpkin_dialogue(request, space, unit):
    vectorizer = space and request.getfixturevalue(space)
    model = SpanCoverage([PUMPKIN], vectorizer, unit=unit).fit()
    trace = model.trace(TURNS)
    assert trace["coverage"][2:].min() >= 0.9
    assert trace["gain"][3:].max() < 0.02
    banana = TURNS[2].replace("pumpkin", "banana")
    [right], [wrong], [function_words] = model.transform(
        [TURNS[2], banana, "It will be in the"]
    )
    assert wrong <= right - 0.1
    assert function_words < 0.3


def test_unrelated_textbooks_cover_little(textbooks, physics_space, read_data):
    unrelated = textbooks.query("book in ['economics', 'philosophy', 'anthropology']")
    sentences = split_sentences(" ".join(unrelated["text"].sample(200, random_state=0)))
    rambles = np.random.default_rng(0).choice(sentences, (3, 100)).tolist()
    references = read_data("answers/dt_grade.csv.gz")["reference"]
    coverage = [
        SpanCoverage([reference], physics_space).fit_transform(rambles)
        for reference in references.str.split("\n").str[0].unique()
    ]
    assert np.mean(coverage) < 0.3


@pytest.mark.parametrize("n_dimensions", [2, 10])
def test_more_sentences_than_dimensions_stay_under_the_threshold(
    heart_sentences, n_dimensions
):
    model = SpanCoverage([PUMPKIN], LSAVectorizer(n_dimensions)).fit(heart_sentences)
    assert model.transform([heart_sentences]) < model.threshold


@each_unit
@pytest.mark.parametrize("positive", [True, False])
@pytest.mark.parametrize(
    "expectation",
    [
        "Yes. The left ventricle squeezes oxygen-rich blood out through the aorta.",
        "心脏把血液送到全身。瓣膜防止倒流。",
        "हृदय रक्त पंप करता है",
        "5",
    ],
)
def test_saying_the_expectation_covers_it(heart_space, expectation, unit, positive):
    model = SpanCoverage([expectation, "Other"], heart_space, positive, unit).fit()
    backwards = ["I like cats.", *split_sentences(expectation)[::-1], "Bye."]
    assert model.transform([expectation, backwards])[:, 0].tolist() == [1, 1]


@each_unit
def test_empty_and_repeated_turns_add_nothing(unit):
    model = SpanCoverage([PUMPKIN], unit=unit).fit()
    assert not model.transform(["", [], [""] * 5, "?!"]).any()
    once, often = model.transform([TURNS[:1], TURNS[:1] * 20])
    assert once == often > 0


def test_word_forms_nearly_match_but_numbers_must_be_exact():
    model = SpanCoverage(["hands", "1000"], unit="word", meaning=0).fit()
    coverage = model.transform(["hand", "HANDS", "10000", "1000"])
    assert_allclose(coverage, [[(5 / 7) ** 0.5, 0], [1, 0], [0, 0], [0, 1]])


def test_words_are_not_diluted_by_the_rest_of_their_sentence():
    answer = ["My teacher said on Tuesday that valves stop backflow in healthy people"]
    assert (
        SpanCoverage(["Valves stop backflow"], unit="sentence").fit().transform(answer)
        < 0.7
    )
    model = SpanCoverage(["Valves stop backflow"], unit="word").fit()
    assert model.transform(answer) == 1


@each_unit
def test_words_that_expectations_share_count_less(unit):
    points = [f"Remember {thing}" for thing in ("valves", "atria", "lungs", "veins")]
    model = SpanCoverage(points, unit=unit, meaning=0).fit()
    shared, own = model.transform(["remember", "valves"])[:, 0]
    assert own > 0.7 > 0.5 > shared


def test_the_space_gives_credit_for_other_words():
    passages = ["doctor physician clinic", "physician doctor nurse", "boat ship sea"]
    space = FrozenEstimator(LSAVectorizer(2).fit(passages))
    for meaning in 0, 0.25, 1:
        model = SpanCoverage(["doctor"], space, unit="word", meaning=meaning).fit()
        assert_allclose(model.transform(["physician", "ship"]), [[meaning], [0]])
        [near], [far] = (
            model.set_params(unit="auto").fit().transform(["physician", "ship"])
        )
        assert (near, far) == (meaning > 0, 0)


def test_a_space_in_a_pipeline_gives_the_same_coverage(heart, heart_space, model):
    wrapped = FrozenEstimator(make_pipeline(heart_space.estimator))
    coverage = SpanCoverage(heart.expectations, wrapped).fit_transform(heart.essays[:9])
    assert_allclose(coverage, model.transform(heart.essays[:9]))


def count_letters(texts):
    return [[len(text), text.count("e")] for text in texts]


@each_unit
@pytest.mark.parametrize(
    "vectorizer",
    [
        TfidfVectorizer(),
        make_pipeline(WordCounter(), LSASpace(5)),
        LSAVectorizer(tokenizer=str.split),
        FunctionTransformer(count_letters),
        count_letters,
        SimpleNamespace(encode=count_letters),
    ],
)
def test_any_text_transformer_serves(heart, vectorizer, unit):
    model = SpanCoverage(heart.expectations, vectorizer, unit=unit).fit(heart.passages)
    assert np.diag(model.transform(heart.expectations)).tolist() == [1] * 6
    assert not model.transform([""]).any()
    coverage = model.transform([split_sentences(heart.essays[0])])[0]
    assert_allclose(model.dialogue(heart.essays[0]).coverage, coverage, atol=1e-7)


@each_unit
def test_answers_do_not_affect_each_other(heart, model, monkeypatch, unit):
    model.set_params(unit=unit).fit()
    essays = heart.essays[:20]
    together = model.transform(essays)
    assert_allclose(np.vstack([model.transform([e]) for e in essays]), together)
    monkeypatch.setattr("sklearn_lsa.matching.matcher._MAX_BATCH_CHARACTERS", 1000)
    monkeypatch.setattr("sklearn_lsa.tutoring.rubric._MAX_BATCH_CHARACTERS", 1000)
    monkeypatch.setattr("sklearn_lsa.tutoring.projection._MAX_GRAM_CELLS", 10)
    assert_allclose(model.transform(essays), together)


@each_unit
def test_explain_names_the_sentence_and_what_is_missing(unit):
    points = ["The heart pumps blood.", "Valves stop backflow.", "Lungs add oxygen."]
    essay = "I like biology. It has a valve. Pumping blood is what the heart does."
    model = SpanCoverage(points, unit=unit).fit()
    check = model.explain(essay)
    assert check["expectation"].tolist() == points
    assert_allclose(check["coverage"], model.transform([essay])[0])
    assert check["covered"].tolist() == [True, False, False]
    assert check["sentence"].tolist() == [*split_sentences(essay)[:0:-1], ""]
    assert check["missing_words"].tolist() == [
        [],
        ["stop", "backflow"],
        ["lungs", "add", "oxygen"],
    ]
    assert model.explain("")["missing_words"][0] == ["heart", "pumps", "blood"]


def test_a_word_with_another_prefix_is_still_missing():
    model = SpanCoverage(["Speeds increase"]).fit()
    assert model.explain("The speed will decrease")["missing_words"][0] == ["increase"]


def test_explain_names_no_sentence_for_a_chance_similarity():
    model = SpanCoverage([PUMPKIN], meaning=0).fit()
    [row] = model.explain("Landscape gardens").itertuples()
    assert row.coverage > 0
    assert row.sentence == ""
