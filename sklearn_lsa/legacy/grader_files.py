"""Upgrade graders of format versions 1 and 2 to the records of version 3.

Those versions stored each private object as a dict of its attributes, as pickles do.
"""

import tomllib
from importlib.resources import files
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_lsa.archive import Arrays, Header
from sklearn_lsa.text.copies import fingerprint, shared_passages
from sklearn_lsa.text.ngram_index import HASH_BITS, NgramIndex

Record = dict[str, Any]

_FIXED = tomllib.loads((files(__package__) / "grader_0_2.toml").read_text("utf-8"))
_FINGERPRINT_SPACING = 6


def spaces(header: Header, arrays: Arrays) -> list[tuple[Header, Arrays]]:
    """Return the header and arrays of each space in a file."""
    stored = [part for part in header["parts"] if part["kind"] == "space"]
    return [(part["header"], _unpack(part["arrays"], arrays, [])) for part in stored]


def upgrade(header: Header, arrays: Arrays, spaces: list[Any]) -> Record:
    """Return what a file of version 3 would hold, given the loaded ``spaces``."""
    parts: list[Any] = []
    remaining = iter(spaces)
    for part in header["parts"]:
        is_space = part["kind"] == "space"
        parts.append(
            next(remaining) if is_space else _unpack(part["attributes"], arrays, parts)
        )
    state = _unpack(header["state"], arrays, parts)
    return state | {
        "fitted": upgrade_model(state["model"], state["columns"]),
        "vectorizer": header["vectorizer"],
        # Version 1 had no other pooling.
        "encoder": header["encoder"] and {"pooling": "mean"} | header["encoder"],
    }


def upgrade_model(model: Record, columns: Record) -> Record:
    """Return the record of a grader, which gives the same scores."""
    prompts = {name or "": _prompt(own) for name, own in model["prompts"].items()}
    is_own = any(own["own"] is model["pooled"] for own in model["prompts"].values())
    pooled = None if is_own else _stages(model["pooled"])
    return {
        "traits": model["traits"],
        "columns": columns,
        "prompts": prompts,
        "pooled": pooled,
    }


def _prompt(old: Record) -> Record:
    source, examples = old["screen"]["source"], old["examples"]
    if examples:
        examples = dict(examples, adviser=None)
        examples["key_words"] = [
            [text, *shares]
            for text, _, *shares in old["phrases"]["phrases"]
            if " " not in text
        ]
    return {
        "n_scored": old["n_scored"],
        "source": source | _FIXED["source"] | {"ngrams": _counts(source["ngrams"])},
        "traits": {name: _trait(trait) for name, trait in old["traits"].items()},
        "stages": old["own"] and _stages(old["own"]),
        "examples": examples,
        "reference": None,
    }


def _trait(old: Record) -> Record:
    own, scale = old["scale"], old["scale"]["scale"]
    scale = scale if isinstance(scale, dict) else vars(scale)
    return (
        _pick(old, "slope intercept stretches")
        | _pick(own, "limits spread")
        | {
            "is_scale_known": own["is_known"],
            "pooled_share": old["share"],
            "errors": old["errors"]
            | {
                "max_odds": np.inf,
                "min_tail": 0,
                "reach": (scale["low"], scale["high"]),
            },
            "scale": scale
            | {"is_direction_known": True, "are_ends_given": bool(scale["names"])},
        }
    )


def _stages(old: Record) -> Record:
    kernel, *encoder = old["regressor"]["kernels"]
    wording, encoded = kernel["wording"], None
    hashes = np.concatenate(
        [wording["common_hashes"], wording["rare_hashes"], [~np.uint64(0)]]
    )
    if encoder:
        encoded = encoder[0]["scaler"] | _pick(encoder[0], "comma_slopes")
    return {
        "screen": _screen(old["screen"], old["max_words"]),
        "features": {
            "meaning": {"space": old["transformer"]["vectorizer"]},
            "wording": {"hashes": np.sort(hashes)},
            "form": kernel["surface_scaler"],
            "measures": kernel["measure_scaler"],
            "encoded": encoded,
            "vocabulary": None,
        },
        "regressor": _regressor(old["regressor"], hashes)
        | _pick(old, "min_similarity"),
        "copies": _copies(old["flagger"]["copies"]),
    }


def _screen(old: Record, max_words: float) -> Record:
    order, topic, frequencies = old["word_order"], old["topic"], old["frequencies"]
    if topic:
        fixed = {name: np.array(value) for name, value in _FIXED["topic"].items()}
        topic = topic | fixed | {"words": topic["words"] | _FIXED["topic_words"]}
    costs = dict(zip(("disorder_cost", "listing_cost"), order["costs"], strict=True))
    return _FIXED["screen"] | {
        "frequencies": frequencies
        | {n: _counts(frequencies[n]) for n in ("words", "bigrams")},
        "repeats": _FIXED["repeats"],
        "word_order": _pick(order, "n_bigrams occurrences function_share")
        | costs
        | _FIXED["word_order"],
        "length": {"min_words": 0, "max_words": max_words},
        "stuffing": None,
        "max_unknown_words": 20 * (not topic or frequencies["n_essays"] < 20),
        "topic": topic,
    }


def _regressor(old: Record, hashes: Any) -> Record:
    """Fold the blend's shares into the coefficients and the trees."""
    (kernel, *encoder), shares = old["kernels"], old["shares"].T
    wording, n_ridges = kernel["wording"], len(old["coefficients"])
    mixtures = np.array([[1, 0, 1], [0, 1, 2]])[: 1 + len(encoder), :n_ridges]
    each = np.array(old["coefficients"]) * shares[:n_ridges, np.newaxis]
    no_landmark = sparse.csr_array((1, len(wording["sizes"])), dtype=np.int8)
    rows = [sparse.csr_array(wording["common"]), wording["rare"], no_landmark]
    return {
        "means": old["means"],
        "kernel": _pick(
            kernel, "wording_weight meaning_weight form_weight form_gamma length_weight"
        )
        | {
            "form": kernel["surface"],
            "measures": kernel["linear"][:, 1:],
            "directions": kernel["unit_vectors"],
            "n_ngrams": wording["sizes"],
            "ngrams": _postings(sparse.vstack(rows, "csr")[np.argsort(hashes)]),
        },
        "encoder_kernel": _pick(encoder[0], "vectors lengths weight gamma")
        if encoder
        else None,
        "coefficients": np.tensordot(mixtures, each, 1),
        "ngram_weights": np.zeros((len(hashes), len(old["means"]))),
        "selected": np.sort(hashes).searchsorted(old.get("selected", hashes[:0])),
        "axes": old.get("axes", np.empty((0, 0))),
        "trees": [
            trees
            | {
                "values": trees["values"] * share,
                "children": trees["children"].reshape(-1, 2),
            }
            for trees, share in zip(old["trees"], shares[n_ridges:], strict=True)
        ],
    }


def _copies(old: Record) -> Record:
    """Keep a sample of the 5-grams, whose order by hash is a random one."""
    index = NgramIndex(**old["scored"], n_bits=HASH_BITS)
    index.postings = index.postings.astype(np.int32)
    passages, (rows, essays) = shared_passages(index), index.postings.nonzero()
    is_own = passages.document_frequencies(index.hashes[rows]) == 0
    rows, essays = (each[is_own][::_FINGERPRINT_SPACING] for each in (rows, essays))
    sample = fingerprint(index.hashes[rows], essays, index.postings.shape[1])
    return _pick(old, "max_df max_shared max_quotation") | {
        "passages": vars(passages),
        "fingerprints": vars(sample) | {"postings": _postings(sample.postings)},
        "spacing": _FINGERPRINT_SPACING,
    }


def _counts(old: Record) -> Record:
    return old | {"n_bits": HASH_BITS}


def _postings(matrix: sparse.csr_array) -> Record:
    return {"indices": matrix.indices, "indptr": matrix.indptr, "shape": matrix.shape}


def _pick(old: Record, names: str) -> Record:
    return {name: old[name] for name in names.split()}


def _unpack(packed: Any, arrays: Arrays, parts: list[Any]) -> Any:
    match packed:
        case list():
            return [_unpack(item, arrays, parts) for item in packed]
        case {"tuple": items}:
            return tuple(_unpack(items, arrays, parts))
        case {"dict": pairs}:
            return dict(_unpack(pairs, arrays, parts))
        case {"array": name, "dtype": "bool", "shape": shape}:
            return np.unpackbits(arrays[name], count=int(np.prod(shape))).reshape(shape)
        case {"array": name, "dtype": dtype}:
            return arrays[name].astype(dtype, copy=False)
        case {"csr": entries, "shape": shape}:
            matrix = sparse.csr_array(
                tuple(_unpack(entries, arrays, parts)), tuple(shape)
            )
            matrix.check_format()
            return matrix
        case {"part": number}:
            return parts[number]
    return packed
