"""Load the lower layers of a language model, and pool its states over whole texts."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from sklearn_lsa.embedding.pretrained.int8 import (
    CALIBRATION_TEXT,
    quantize,
    supports_int8,
)
from sklearn_lsa.extras import import_extra
from sklearn_lsa.parameters import check_choice

Vectors = NDArray[np.float32]

MAX_WINDOW_TOKENS = 256
# Scores gain with each layer up to here, and each costs as much time as the first.
_DEPTH_SHARE = 2 / 3
_RESERVED_POSITIONS = 2  # RoBERTa counts positions from 2
# A processor is quickest while a batch's states fit in its cache.
_TOKENS_PER_BATCH = {"cpu": 512, "cuda": 16_384, "mps": 4_096}


def choose_hardware(precision: str, device: str | None) -> tuple[str, str]:
    """Settle an "auto" precision and a device of None."""
    check_choice(precision, "precision", ["auto", "int8", "float32"])
    torch = import_extra("torch", "pretrained")
    if device is None and precision != "int8":
        if torch.cuda.is_available():
            device = "cuda"
        elif torch.backends.mps.is_available():
            device = "mps"
    device = str(device or "cpu")
    has_int8 = device == "cpu" and supports_int8()
    if precision == "int8" and not has_int8:
        raise ValueError(
            'precision="int8" needs an x86 processor with AVX2. Use "auto".'
        )
    return "int8" if has_int8 and precision != "float32" else "float32", device


class LanguageModel:
    """A tokenizer, and a network up to ``layer``."""

    def __init__(
        self,
        folder: Path,
        revision: str,
        layer: int | None,
        precision: str,
        device: str,
    ) -> None:
        torch = import_extra("torch", "pretrained")
        self.revision, self.precision = revision, precision
        self.device = torch.device(device)
        self._tokenizer, self._network, self.layer = load_network(folder, layer)
        self._network.to(self.device)
        self.width = self._network.config.hidden_size
        # The input of a feed-forward block's last projection is its neurons' output.
        projections = [
            module
            for module in self._network.modules()
            if isinstance(module, torch.nn.Linear) and module.in_features > self.width
        ]
        # Every second layer, from the top one down to the middle.
        self._projections = projections[::-1][: self.layer // 2 + 1 : 2]

        sample = self._tokenizer(CALIBRATION_TEXT, return_special_tokens_mask=True)
        ids = sample.input_ids
        own = np.flatnonzero(np.logical_not(sample.special_tokens_mask))
        self._prefix, self._suffix = ids[: own[0]], ids[own[-1] + 1 :]
        n_positions = getattr(self._network.config, "max_position_embeddings", math.inf)
        window = min(MAX_WINDOW_TOKENS, n_positions - _RESERVED_POSITIONS)
        self._max_tokens = window - len(self._prefix) - len(self._suffix)
        if precision == "int8":
            with torch.no_grad():
                quantize(self._network, torch.tensor([ids[:window]]))

    def encode(self, texts: list[str], progress: Any) -> Vectors:
        """Return each text's mean state, and beside it its neurons' maxima."""
        # The tokenizer cannot take half of a surrogate pair.
        texts = [text.encode(errors="replace").decode() for text in texts]
        tokens = self._tokenizer(
            texts, add_special_tokens=False, split_special_tokens=True, verbose=False
        ).input_ids
        sums = np.zeros((len(texts), self.width))
        peaks: list[Any] = [0] * len(texts)
        lengths = np.array([max(len(ids), 1) for ids in tokens])
        for rows, windows in self._batches(tokens):
            states, activations = self._run(windows)
            # NumPy adds in one order, whatever the batch and the number of threads.
            np.add.at(sums, rows, states.sum(axis=1))
            for row, own in zip(rows, activations, strict=True):
                peaks[row] = np.maximum(peaks[row], own)
            done = np.sum(len(windows[0]) / lengths[rows])
            progress.update(min(done, progress.total - progress.n))
        means = sums / lengths[:, np.newaxis]
        return np.hstack([means, list(map(self._fold, peaks))], dtype=np.float32)

    def _batches(
        self, tokens: list[list[int]]
    ) -> Iterator[tuple[list[int], list[list[int]]]]:
        """Cut texts into even windows, and batch those of one length, unpadded."""
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            if n_windows := math.ceil(len(ids) / self._max_tokens):
                for window in np.array_split(ids, n_windows):
                    by_length[len(window)].append((row, window.tolist()))
        batch_tokens = _TOKENS_PER_BATCH.get(self.device.type, _TOKENS_PER_BATCH["cpu"])
        for length, found in sorted(by_length.items()):
            for batch in gen_batches(len(found), batch_tokens // length):
                yield [row for row, _ in found[batch]], [ids for _, ids in found[batch]]

    def _run(self, windows: list[list[int]]) -> tuple[Vectors, Vectors]:
        """Return the states of each window's own tokens, and each neuron's maximum."""
        torch = import_extra("torch", "pretrained")
        ids = [self._prefix + window + self._suffix for window in windows]
        own = slice(len(self._prefix), len(self._prefix) + len(windows[0]))
        peaks = [np.empty((len(windows), 0), np.float32)]

        def record(_: Any, inputs: Any) -> None:
            peaks.append(inputs[0][:, own].amax(dim=1).cpu().numpy())

        with torch.inference_mode(), ExitStack() as hooks:
            for projection in self._projections:
                hooks.enter_context(projection.register_forward_pre_hook(record))
            output = self._network(torch.tensor(ids, device=self.device))
        return output.last_hidden_state[:, own].cpu().numpy(), np.hstack(peaks)

    def _fold(self, peaks: Any) -> Vectors:
        """Add up thousands of maxima into ``width`` columns, as in feature hashing."""
        peaks = np.ravel(peaks)
        padded = np.pad(peaks, (0, -len(peaks) % self.width))
        return padded.reshape(-1, self.width).sum(axis=0)


def load_network(
    folder: Path, layer: int | None = None, *, classifier: bool = False
) -> tuple[Any, Any, int]:
    """Return a tokenizer, a network up to ``layer`` or a classifier, and its depth."""
    transformers = import_extra("transformers", "pretrained")
    options = {"trust_remote_code": False, "local_files_only": True}
    with _quiet(transformers.logging):
        settings, _ = transformers.PretrainedConfig.get_config_dict(folder)
        if "auto_map" in settings or settings.get("is_encoder_decoder"):
            raise ValueError(
                f"The model in {folder} needs its own code, which is never run, or has "
                "a decoder. Use a plain text encoder, such as BERT or RoBERTa."
            )
        config = transformers.AutoConfig.from_pretrained(folder, **options)
        depth = config.num_hidden_layers
        config.num_hidden_layers = layer = (
            depth if classifier else layer or math.ceil(_DEPTH_SHARE * depth)
        )
        if layer > depth:
            raise ValueError(f"layer is {layer}, but the model has only {depth}.")
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
        kind = "AutoModelForSequenceClassification" if classifier else "AutoModel"
        try:
            network, report = getattr(transformers, kind).from_pretrained(
                folder,
                config=config,
                dtype="float32",
                output_loading_info=True,
                **options,
            )
        except import_extra("safetensors", "pretrained").SafetensorError as error:
            raise ValueError(f"The weights in {folder} are damaged: {error}") from error
    # transformers would go on with random weights, or with a tokenizer of no words.
    lacking = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        lacking.insert(0, "its tokenizer's files")
    if lacking:
        raise ValueError(f"The model in {folder} is incomplete: it lacks {lacking[0]}.")
    return tokenizer, network.eval(), layer


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Keep transformers from listing the upper layers' weights as unused."""
    verbosity, has_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bar:
            logging.enable_progress_bar()
