"""Most tests use a tiny random model; those of accuracy use a small real one."""

import json
import lzma
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from sklearn_lsa import EssayGrader, PretrainedEncoder
from sklearn_lsa.cli.app import app
from sklearn_lsa.embedding.pretrained import cache, files
from sklearn_lsa.embedding.pretrained.int8 import supports_int8
from sklearn_lsa.embedding.pretrained.model import LanguageModel
from sklearn_lsa.grading.storage.file import GRADER_FILE

SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 32


def save_model(folder, words, seed=0, kind="bert"):
    import torch
    import transformers

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[", "]", "sep", *words]
    vocabulary = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    transformers.BertTokenizer(vocabulary).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        pad_token_id=0,
        vocab_size=len(vocabulary),
        hidden_size=WIDTH,
        num_hidden_layers=6,
        num_attention_heads=2,
        intermediate_size=2 * WIDTH,
        initializer_range=0.1,
    )
    torch.manual_seed(seed)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def words(heart):
    return sorted(set(filter(str.isalpha, " ".join(heart.essays).lower().split())))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, words):
    return save_model(tmp_path_factory.mktemp("model"), words)


@pytest.fixture
def copied(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "copy")


@pytest.fixture(params=["float32", "int8"])
def precision(request):
    if request.param == "int8" and not supports_int8():
        pytest.skip("needs an x86 processor")
    return request.param


@pytest.fixture(autouse=True)
def encoded(monkeypatch):
    """Start with an empty cache, and list the texts that reach a model."""
    forget()
    seen, encode = [], LanguageModel.encode

    def record(self, texts, progress):
        seen.extend(texts)
        return encode(self, texts, progress)

    monkeypatch.setattr(LanguageModel, "encode", record)
    return seen


def forget():
    cache._memory.cache_clear()


def test_a_long_text_is_pooled_over_even_windows_of_the_whole_model(tiny, words):
    import torch
    import transformers

    text = np.random.default_rng(0).choice(words, 600)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    network = transformers.AutoModel.from_pretrained(tiny)
    states, neurons = [], []
    for layer in network.encoder.layer[1], network.encoder.layer[3]:
        layer.intermediate.register_forward_hook(lambda *io: neurons.append(io[2]))
    for window in np.split(text, 3):
        with torch.no_grad():
            inputs = tokenizer(" ".join(window), return_tensors="pt")
            found = network(**inputs, output_hidden_states=True).hidden_states
        states.append(found[4][0, 1:-1].numpy())
    mean = np.vstack(states).mean(axis=0)
    # By window, layer, token, and the two neurons that share each column.
    neurons = np.reshape(neurons, (3, 2, -1, 2, WIDTH))[:, :, 1:-1]
    maxima = neurons.max(axis=(0, 2)).clip(0)

    texts = [" ".join(text)]
    encoder = PretrainedEncoder(tiny, layer=4, pooling="mean", precision="float32")
    assert_allclose(encoder.transform(texts), [mean], atol=1e-4)
    (vector,) = encoder.set_params(pooling="mean+max").transform(texts)
    assert_allclose(vector, [*mean, *maxima.sum(axis=(0, 1))], atol=1e-4)


@pytest.mark.parametrize(
    "kind", ["albert", "deberta-v2", "distilbert", "electra", "modernbert", "mpnet"]
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_other_architectures_give_their_own_layer(kind, words, tmp_path, precision):
    import torch
    import transformers

    folder, text = save_model(tmp_path, words, kind=kind), " ".join(words[:30])
    ids = transformers.AutoTokenizer.from_pretrained(folder)(text).input_ids
    network = transformers.AutoModel.from_pretrained(folder)
    with torch.no_grad():
        states = network(torch.tensor([ids]), output_hidden_states=True).hidden_states
    (vector,) = PretrainedEncoder(folder, precision=precision).transform([text])
    mean, maxima = np.split(vector, 2)
    assert np.corrcoef(mean, states[4][0, 1:-1].mean(dim=0).numpy())[0, 1] > 0.99
    assert maxima.min() > 0


def test_higher_layers_are_not_loaded(tiny):
    encoder = PretrainedEncoder(tiny).fit()
    assert encoder.layer_ == 4
    assert len(encoder._load(None)._network.encoder.layer) == 4


@pytest.mark.parametrize("is_real", [False, True])
def test_a_vector_does_not_depend_on_its_batch(tiny, words, heart, precision, is_real):
    rng = np.random.default_rng(0)
    # Texts of one length are the ones that share a batch.
    texts = [" ".join(rng.choice(words[:9], 30)) for _ in range(9)]
    texts += [*heart.essays[:3], " ".join(heart.essays[:9]), "", "!" * 30]
    encoder = PretrainedEncoder(SMALL_MODEL if is_real else tiny, precision=precision)
    together = encoder.transform(texts)
    forget()
    alone = np.vstack([encoder.transform([text]) for text in texts])
    assert_allclose(alone, together, rtol=0, atol=1e-5)


def test_integers_stay_close_to_floats(heart):
    if not supports_int8():
        pytest.skip("needs an x86 processor")
    exact, quick = (
        PretrainedEncoder(SMALL_MODEL, precision=precision).transform(heart.essays[:12])
        for precision in ("float32", "int8")
    )
    assert (
        0 < np.linalg.norm(quick - exact) < 0.1 * np.linalg.norm(exact - exact.mean(0))
    )


def test_odd_texts(tiny, precision):
    texts = [
        "",
        " \n",
        "\0\ud800",
        "心脏",
        "[SEP]",
        "[ sep ]",
        "<p>the <b>heart</b></p>",
    ]
    encoder = PretrainedEncoder(tiny, precision=precision)
    vectors = encoder.transform([*texts, "the heart"])
    assert np.isfinite(vectors).all()
    assert not vectors[:2].any()
    assert_array_equal(vectors[4], vectors[5], "a typed control token is plain text")
    assert_array_equal(vectors[6], vectors[7])
    assert encoder.transform([]).shape == (0, 2 * WIDTH)
    with pytest.raises(ValueError, match="Row 1"):
        encoder.transform(["heart", None])


def test_a_search_encodes_each_text_once(tiny, heart, encoded):
    texts, scores = heart.essays[:20] * 2, np.tile(heart.scores[:20], 2)
    pipeline = make_pipeline(PretrainedEncoder(tiny), Ridge())
    GridSearchCV(pipeline, {"ridge__alpha": [1, 9]}, error_score="raise").fit(
        texts, scores
    ).predict(texts)
    assert len(encoded) == len(set(texts))


def test_clones_share_the_loaded_model(tiny):
    encoder = PretrainedEncoder(tiny).fit()
    assert clone(encoder)._load(None) is encoder._load(None)


def test_changing_a_result_leaves_the_cache_alone(tiny):
    encoder = PretrainedEncoder(tiny)
    encoder.transform(["the heart"])[:] = 0
    assert encoder.transform(["the heart"]).any()


def test_the_cache_keeps_models_and_layers_apart(tiny, words, tmp_path):
    encoders = [
        PretrainedEncoder(tiny, layer=1),
        PretrainedEncoder(tiny, layer=2),
        PretrainedEncoder(save_model(tmp_path, words, seed=1), layer=1),
    ]
    assert len({each.transform(["the heart"]).tobytes() for each in encoders}) == 3


def test_memory_holds_only_the_latest_vectors(tiny, words, encoded, monkeypatch):
    encoder = PretrainedEncoder(tiny)
    size = encoder.transform([""]).nbytes
    monkeypatch.setattr(cache, "MAX_MEMORY_BYTES", 3 * size)
    monkeypatch.setattr("sklearn_lsa.embedding.pretrained.encoder._TEXTS_PER_BATCH", 2)
    first = encoder.transform(words[:9])
    encoded.clear()
    assert_allclose(encoder.transform(words[:9]), first, atol=1e-5)
    assert encoded == words[:6]


def test_a_pickle_holds_nothing_of_the_texts(tiny, heart):
    encoder = PretrainedEncoder(tiny).fit(heart.essays)
    before = pickle.dumps(encoder)
    vectors = encoder.transform(heart.essays[:3])
    assert pickle.dumps(encoder) == before
    assert len(before) < 1000
    assert_array_equal(pickle.loads(before).transform(heart.essays[:3]), vectors)


def test_a_cache_folder_serves_the_next_run(tiny, tmp_path, encoded):
    encoder = PretrainedEncoder(tiny, cache_dir=tmp_path / "cache")
    first = encoder.transform(["the ventricle"])
    forget()
    assert_array_equal(clone(encoder).transform(["the ventricle"]), first)
    assert len(encoded) == 1
    (path,) = (tmp_path / "cache").iterdir()
    assert b"ventricle" not in path.read_bytes()
    path.write_text("damaged" * 100)
    with pytest.raises(OSError, match=r"vectors\.sqlite cannot be used"):
        encoder.transform(["the ventricle"])


def test_a_folder_is_known_by_its_contents(tiny, copied, words):
    encoder = PretrainedEncoder(copied).fit()
    assert encoder.revision_ == PretrainedEncoder(tiny).fit().revision_
    save_model(copied, words, seed=1)
    with pytest.raises(ValueError, match="files have changed"):
        encoder.transform(["heart"])
    with pytest.raises(ValueError, match="files have changed"):
        PretrainedEncoder(copied, revision=encoder.revision_).fit()
    assert clone(encoder).fit().revision_ != encoder.revision_


def test_a_hub_model_is_known_by_its_commit_and_works_offline(monkeypatch):
    commit = PretrainedEncoder(SMALL_MODEL).fit().revision_
    assert len(bytes.fromhex(commit)) == 20
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    files._download.cache_clear()
    for revision in None, commit:
        encoder = PretrainedEncoder(SMALL_MODEL, revision=revision)
        assert encoder.fit().revision_ == commit
    with pytest.raises(OSError, match="at revision 0000"):
        PretrainedEncoder(SMALL_MODEL, revision="0" * 40).fit()


@pytest.mark.parametrize("name", ["nobody/nothing", "./no/such folder"])
def test_a_model_that_cannot_be_found_is_named(name, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(OSError, match=f"{name}.*Check the name and the network"):
        PretrainedEncoder(name).fit()


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_models_own_code_is_never_run(copied):
    (copied / "own.py").write_text("raise SystemExit('it ran')")
    edit_config(copied, auto_map={"AutoModel": "own.Model", "AutoConfig": "own.Config"})
    with pytest.raises(ValueError, match="its own code"):
        PretrainedEncoder(copied).fit()


def test_missing_weights_are_not_made_up(copied):
    edit_config(copied, num_hidden_layers=12)
    with pytest.raises(ValueError, match=r"lacks encoder\.layer\.6"):
        PretrainedEncoder(copied).fit()


@pytest.mark.parametrize("pattern", ["config.json", "token*", "*.safetensors"])
def test_an_incomplete_folder_is_refused(copied, pattern):
    for path in copied.glob(pattern):
        path.unlink()
    with pytest.raises((OSError, ValueError), match=copied.name):
        PretrainedEncoder(copied).fit()


def test_a_download_that_was_cut_short_is_refused(copied):
    path = copied / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match=copied.name):
        PretrainedEncoder(copied).fit()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"layer": 7}, "layer is 7, but the model has only 6"),
        ({"layer": 0}, "at least 1"),
        ({"precision": "half"}, "precision must be"),
        ({"pooling": "max"}, "pooling must be"),
        ({"precision": "int8", "device": "cuda"}, "x86"),
        ({"model": None}, "name or a folder"),
    ],
)
def test_bad_parameters_are_named(tiny, parameters, message):
    with pytest.raises((TypeError, ValueError), match=message):
        PretrainedEncoder(tiny).set_params(**parameters).fit()


def test_progress_shows_unless_turned_off(tiny, monkeypatch, capsys):
    monkeypatch.setattr(
        "sklearn_lsa.embedding.pretrained.encoder._SECONDS_BEFORE_BAR", 0
    )
    PretrainedEncoder(tiny, verbose=False).transform(["heart"])
    assert capsys.readouterr() == ("", "")
    PretrainedEncoder(tiny).transform(["heart", "blood", "lungs"])
    assert "Encoding 2 texts" in capsys.readouterr().err


def test_scikit_learns_conventions(tiny):
    encoder = PretrainedEncoder(tiny)
    estimator_checks.check_no_attributes_set_in_init("PretrainedEncoder", encoder)
    estimator_checks.check_get_params_invariance("PretrainedEncoder", encoder)
    texts = pd.Series(["heart", "blood"], index=[5, 3])
    table = encoder.set_output(transform="pandas").fit_transform(texts)
    assert table.index.equals(texts.index)
    assert table.columns.tolist() == encoder.get_feature_names_out().tolist()


def test_a_grader_encodes_each_essay_once(tiny, heart, encoded):
    grader = EssayGrader(encoder=PretrainedEncoder(tiny))
    traits = pd.DataFrame({"content": heart.scores, "style": heart.scores // 2})
    cross_val_predict(grader, heart.essays, traits, cv=2)
    grader.fit(heart.essays, heart.scores).explain(heart.essays[0])
    assert len(encoded) == len(set(encoded)) >= len(set(heart.essays)) / 2


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_grader_with_an_encoder_gives_its_scores(version, tmp_path):
    folder, path = Path(__file__).parents[1] / "released/0.2.0", tmp_path / "grader"
    path.write_bytes(lzma.decompress((folder / "encoder.grader.xz").read_bytes()))
    if version == 1:
        header, arrays = GRADER_FILE.read(path)
        del header["encoder"]["pooling"]
        GRADER_FILE.write(path, header | {"version": 1}, arrays)
    texts = pd.read_csv(folder / "essays.csv", keep_default_na=False)["text"]
    expected = pd.read_csv(folder / "encoder.csv")["unrounded"]
    assert_allclose(EssayGrader.load(path).predict(texts), expected, atol=1e-3)


def test_the_commands_train_and_score_with_an_encoder(tiny, heart, tmp_path, encoded):
    table = pd.DataFrame({"essay": heart.essays[:40], "score": heart.scores[:40]})
    old, new, model, out = (
        tmp_path / n for n in ("a.csv", "b.csv", "m.grader", "c.csv")
    )
    table[:30].to_csv(old, index=False)
    table[30:][["essay"]].to_csv(new, index=False)
    app(f"train {old} --encoder {tiny} -o {model}".split(), standalone_mode=False)
    n_trained = len(encoded)
    app(f"score {new} --model {model} -o {out}".split(), standalone_mode=False)
    assert 0 < n_trained < len(encoded)
    expected = EssayGrader.load(model).assess(
        table[30:].rename(columns={"essay": "text"})
    )
    assert pd.read_csv(out)["predicted_score"].tolist() == expected["score"].tolist()


def test_a_saved_grader_takes_its_own_encoder_and_no_other(copied, heart, words):
    path, moved = copied.with_name("heart.grader"), copied.with_name("moved")
    grader = EssayGrader(encoder=PretrainedEncoder(copied))
    grader.fit(heart.essays[:40], heart.scores[:40]).save(path)
    expected = grader.assess(heart.essays[40:50])
    forget()
    pd.testing.assert_frame_equal(
        EssayGrader.load(path).assess(heart.essays[40:50]), expected
    )
    shutil.copytree(copied, moved)
    save_model(copied, words, seed=1)
    with pytest.raises(ValueError, match="files have changed"):
        EssayGrader.load(path)
    for other in (
        PretrainedEncoder(copied),
        PretrainedEncoder(moved, layer=1),
        PretrainedEncoder(moved, pooling="mean"),
    ):
        with pytest.raises(ValueError, match="was fitted with the encoder"):
            EssayGrader.load(path, encoder=other)
    loaded = EssayGrader.load(path, encoder=PretrainedEncoder(moved, verbose=False))
    pd.testing.assert_frame_equal(loaded.assess(heart.essays[40:50]), expected)
    exact = EssayGrader.load(
        path, encoder=PretrainedEncoder(moved, precision="float32")
    )
    assert_allclose(exact.predict(heart.essays), loaded.predict(heart.essays), atol=0.1)
