import gzip
import zipfile

import dask
import dask.bag as db
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

from sklearn_lsa import (
    Coherence,
    DimensionSearchCV,
    KNNEssayScorer,
    LSAVectorizer,
    WordCounter,
)
from sklearn_lsa.text import counter

OPTIONS = [{"language": "english"}, {"unit_words": True}, {"window": 3}]


def test_a_language_drops_stop_words_and_shows_each_stems_commonest_word():
    texts = [
        "It's the hospitals that are burning.",
        "A hospital, hospitals and a fire.",
    ]
    fitted = WordCounter(language="english").fit(texts)
    assert fitted.words_.tolist() == ["burning", "fire", "hospitals"]
    assert fitted.transform(["It burns the hospital"]).toarray().tolist() == [[1, 0, 1]]
    assert fitted.fit(["A hospital"]).words_.tolist() == ["hospital"]
    german = WordCounter(language="german").fit(["Die Häuser und das Haus"])
    assert german.words_.tolist() == ["haus"]
    with pytest.raises(ValueError, match="spanish"):
        WordCounter(language="klingon").fit(texts)


@pytest.mark.parametrize("options", OPTIONS)
def test_such_a_space_comes_back_from_its_file(heart, tmp_path, monkeypatch, options):
    space = LSAVectorizer(20, **options)
    vectors = space.fit_transform(heart.passages)
    space.save(tmp_path / "a")
    monkeypatch.setattr(counter, "stop_words_of", lambda _: ["heart"])
    loaded = LSAVectorizer.load(tmp_path / "a")
    assert loaded.get_params() == space.get_params()
    assert_allclose(loaded.transform(heart.passages), vectors, atol=1e-6)
    assert loaded.nearest_words("valves").equals(space.nearest_words("valves"))


def test_an_update_joins_new_forms_to_their_stems(heart):
    space = LSAVectorizer(20, language="english").fit(heart.passages)
    before = set(space.counter_.words_)
    space.partial_fit(["Stents reopened valving.", "A stent and stents pumped."])
    assert set(space.counter_.words_) - before == {"stents", "reopened"}
    assert space.similarity("stent", "stents") == pytest.approx(1)


def test_dask_finds_the_same_words(heart):
    with dask.config.set(scheduler=dask.get):
        bag = db.from_sequence(heart.essays, npartitions=5)
        spread = LSAVectorizer(5, language="english").fit(bag)
    local = LSAVectorizer(5, language="english").fit(heart.essays)
    assert spread.counter_.words_.tolist() == local.counter_.words_.tolist()
    assert_allclose(spread.weighting_.global_weights_, local.weighting_.global_weights_)


def test_unit_words_have_the_length_of_their_weights_at_any_size(heart):
    space = LSAVectorizer(20, unit_words=True).fit(heart.passages)
    words = ["valve", "the"]
    weights = space.weighting_.global_weights_[
        [space.counter_.vocabulary_[w] for w in words]
    ]
    for each in space, space.truncate(5):
        assert_allclose(
            np.linalg.norm(each.transform(words), axis=1), np.log(2) * weights
        )


def test_unit_words_keep_pronouns_from_deciding():
    rng = np.random.default_rng(0)
    topics = [[f"t{topic}w{i}" for i in range(8)] for topic in range(10)]
    texts = [
        " ".join([*rng.choice(topics[i % 10], 6), *["she", "her"] * 9 * (i % 13 == 0)])
        for i in range(400)
    ]
    for unit_words, nearest in (False, 0), (True, 1):
        space = LSAVectorizer(11, unit_words=unit_words).fit(texts)
        cosines = space.similarity(
            "she her t0w0 t0w1", ["she her t1w0 t1w1", "t0w2 t0w3"]
        )
        assert cosines.to_numpy().argmax() == nearest


def test_a_window_finds_words_that_take_each_others_place():
    texts = [
        f"we drink hot {a} then they drive fast {b} home"
        for a in ("tea", "coffee")
        for b in ("cars", "buses")
    ]
    space = LSAVectorizer(6, window=1).fit(texts * 5)
    assert (
        space.similarity("tea", "coffee") > 0.99 > 0.2 > space.similarity("tea", "cars")
    )
    with pytest.raises(ValueError, match="window"):
        space.partial_fit(texts)


def test_a_search_over_dimensions_scales_the_words_at_each_size(heart):
    model = make_pipeline(LSAVectorizer(unit_words=True), KNNEssayScorer())
    grid = {"lsavectorizer__n_components": [3, 20]}
    ours, theirs = (
        search.fit(heart.essays, heart.scores).cv_results_["mean_test_score"]
        for search in (
            DimensionSearchCV(model, [3, 20], cv=KFold(2)),
            GridSearchCV(model, grid, cv=KFold(2)),
        )
    )
    assert_allclose(ours, theirs)


def test_word_vectors_are_compressed_and_a_cut_word_spoils_nothing(heart, tmp_path):
    LSAVectorizer(5).fit(heart.passages).save_word2vec(tmp_path / "v.txt.gz")
    assert gzip.decompress((tmp_path / "v.txt.gz").read_bytes()).split()[1] == b"5"
    vector = np.ones(2, "<f4").tobytes()
    (tmp_path / "v.bin").write_bytes(b"2 2\ncaf\xc3 " + vector + b"tea " + vector)
    with pytest.warns(UserWarning, match="cut in mid-letter"):
        assert LSAVectorizer.load_word2vec(tmp_path / "v.bin").transform(["tea"]).all()
    zipfile.ZipFile(tmp_path / "glove.zip", "w").close()
    with pytest.raises(ValueError, match="Unzip it"):
        LSAVectorizer.load_word2vec(tmp_path / "glove.zip")


def test_coherence_needs_text_to_learn_from_and_measures_word_overlap(heart):
    texts = ["Veins carry blood. Veins have valves. Valves stop blood.", "It beats."]
    with pytest.raises(ValueError, match="too little text to learn a space"):
        Coherence().fit(texts)
    overlap = Coherence().fit(heart.passages).transform(texts)["word_overlap"]
    assert_allclose(overlap, [3 / 6, np.nan])
