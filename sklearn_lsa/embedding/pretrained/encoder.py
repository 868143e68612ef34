"""Vectors of texts from a middle layer of a pretrained language model."""

import hashlib
import os
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from tqdm import tqdm

from sklearn_lsa.embedding.pretrained.cache import open_cache
from sklearn_lsa.embedding.pretrained.files import find_model
from sklearn_lsa.embedding.pretrained.model import (
    LanguageModel,
    Vectors,
    choose_hardware,
)
from sklearn_lsa.parameters import check_choice, check_count
from sklearn_lsa.text.batches import batch_by_size
from sklearn_lsa.text.cleaning import clean_text
from sklearn_lsa.text.documents import TextInputMixin, check_documents
from sklearn_lsa.text.sequences import TokenizedTexts

# Raise this when a text's vector changes, so that caches on disk are not used.
_METHOD_VERSION = 3
_CHARACTERS_PER_BATCH, _TEXTS_PER_BATCH = 500_000, 2_000
_BAR = "Encoding {total} texts: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
_SECONDS_BEFORE_BAR = 3

# Held by the process, not the estimator, so that clones share it and pickles omit it.
_load_model = lru_cache(maxsize=2)(LanguageModel)


class PretrainedEncoder(
    TextInputMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """Describe texts by the hidden states of a frozen language model.

    A model's middle layers respond to grammar, spelling and style as well as to
    meaning. A text of any length is read in windows of up to 256 tokens, and its
    vector never depends on the other texts. It needs the extra ``pretrained``.

    Parameters
    ----------
    model : str or path, default="FacebookAI/roberta-base"
        A name on the Hugging Face Hub, or a model's folder. For languages other than
        English, try "FacebookAI/xlm-roberta-base". A model's own code is never run.
    revision : str, default=None
        A commit, tag or branch on the Hub; for a folder, the digest that it must have.
    layer : int, default=None
        The layer to average, counted from 1; higher ones are not run. None is two
        thirds of the way up: 8 of 12.
    pooling : {"mean+max", "mean"}, default="mean+max"
        "mean" is the layer's mean over the tokens. "mean+max" adds as many columns
        with the maxima of feed-forward neurons, which notice what a text does once.
    precision : {"auto", "int8", "float32"}, default="auto"
        "auto" is "int8" on x86 processors, where it is quicker, and else "float32".
    device : str, default=None
        A PyTorch device, such as "cpu" or "cuda:1". None takes a GPU if there is one.
    cache_dir : str or path, default=None
        A folder that keeps vectors between runs. None keeps the latest 256 MB in
        memory, for all encoders of this process, and writes nothing.
    verbose : bool, default=True
        Show a progress bar when encoding takes more than a few seconds.

    Attributes
    ----------
    revision_ : str
        The model's commit on the Hub, or a digest of its folder's files. A fitted
        encoder uses no other.
    layer_ : int
        The layer that is averaged.

    Examples
    --------
    >>> from sklearn_lsa import PretrainedEncoder
    >>> encoder = PretrainedEncoder("sentence-transformers/all-MiniLM-L6-v2")
    >>> encoder.fit_transform(["The heart pumps blood.", "Heart pump blod."]).shape
    (2, 768)
    >>> encoder.layer_
    4
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "FacebookAI/roberta-base",
        *,
        revision: str | None = None,
        layer: int | None = None,
        pooling: str = "mean+max",
        precision: str = "auto",
        device: str | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        verbose: bool = True,
    ) -> None:
        self.model = model
        self.revision = revision
        self.layer = layer
        self.pooling = pooling
        self.precision = precision
        self.device = device
        self.cache_dir = cache_dir
        self.verbose = verbose

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Load the model, downloading it the first time. Nothing is learned.

        Parameters
        ----------
        X, y : ignored
            Present for pipelines.

        Returns
        -------
        self : object
            The encoder, held to the revision that it found.
        """
        model = self._load(self.revision)
        self.revision_, self.layer_ = model.revision, model.layer
        self._n_features_out = self._n_columns(model)
        return self

    def transform(self, X: Iterable[str]) -> Vectors:
        """Encode the texts that are not in the cache.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        vectors : ndarray of shape (n_texts, n_features), float32
            Twice as wide as the model's states, or as wide with ``pooling="mean"``.
            An empty text gets zeros.
        """
        texts = check_documents(X)
        if not isinstance(texts, TokenizedTexts):
            texts = [" ".join(clean_text(text).split()) for text in texts]
        model = self._load(getattr(self, "revision_", self.revision))
        n_columns = self._n_columns(model)
        keys = [_cache_key(text, model) for text in texts]
        with open_cache(self.cache_dir) as cache:
            found = {key: cache.get(key) for key in keys}
            new = {k: text for k, text in zip(keys, texts, strict=True) if not found[k]}
            for vectors in self._encode(model, new) if new else ():
                cache.add(vectors)
                found |= vectors
        rows = bytearray().join(found[key] or b"" for key in keys)
        table = np.frombuffer(rows, np.float32).reshape(len(keys), 2 * model.width)
        return table[:, :n_columns]

    def _encode(
        self, model: LanguageModel, texts: dict[bytes, str]
    ) -> Iterable[dict[bytes, bytes]]:
        """Yield vectors a batch at a time, so that an interruption loses little."""
        keys, sizes = list(texts), map(len, texts.values())
        with tqdm(
            total=len(keys),
            bar_format=_BAR,
            delay=_SECONDS_BEFORE_BAR,
            disable=not self.verbose,
            leave=False,
        ) as bar:
            for rows in batch_by_size(sizes, _CHARACTERS_PER_BATCH, _TEXTS_PER_BATCH):
                vectors = model.encode([texts[key] for key in keys[rows]], bar)
                yield dict(
                    zip(keys[rows], map(np.ndarray.tobytes, vectors), strict=True)
                )

    def _n_columns(self, model: LanguageModel) -> int:
        check_choice(self.pooling, "pooling", ["mean+max", "mean"])
        return model.width * (1 if self.pooling == "mean" else 2)

    def _load(self, revision: str | None) -> LanguageModel:
        layer = None if self.layer is None else check_count(self.layer, "layer")
        precision, device = choose_hardware(self.precision, self.device)
        folder, revision = find_model(self.model, revision)
        return _load_model(folder, revision, layer, precision, device)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _cache_key(text: str, model: LanguageModel) -> bytes:
    method = _METHOD_VERSION, model.revision, model.layer, model.precision
    return hashlib.sha256(f"{method}{text}".encode(errors="replace")).digest()
