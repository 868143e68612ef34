"""N-grams of words or characters as 64-bit hashes, which NumPy can sort and look up."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from sklearn_lsa.arrays import Hashes

# Odd, so that multiplying by it spreads the bits of a hash but merges no two hashes.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(29)


def hash_strings(strings: Iterable[str | bytes]) -> Hashes:
    """Hash strings. Saved graders hold the results, so these must never change."""
    encoded = (s.encode(errors="replace") if isinstance(s, str) else s for s in strings)
    digests = [blake2b(data, digest_size=8).digest() for data in encoded]
    return np.frombuffer(b"".join(digests), "<u8").astype(np.uint64)


def character_tokens(texts: Sequence[str]) -> tuple[Hashes, NDArray[np.int32]]:
    """Return the code point of each character, and the text that it is in."""
    code_points = "".join(texts).encode("utf-32-le", errors="replace")
    tokens = np.frombuffer(code_points, np.uint32).astype(np.uint64)
    rows = np.arange(len(texts), dtype=np.int32)
    return tokens, np.repeat(rows, list(map(len, texts)))


def hash_ngrams(
    tokens: Hashes, texts: NDArray[np.integer], sizes: Sequence[int]
) -> Iterator[tuple[Hashes, NDArray[np.bool_]]]:
    """Hash the n-gram that ends at each token, for each n in ``sizes``.

    ``texts`` numbers the text of each token. Each result comes with a mask of the
    n-grams that lie within one text.

    Examples
    --------
    >>> ((hashes, whole),) = hash_ngrams(*character_tokens(["abab", "b"]), [2])
    >>> whole.tolist(), bool(hashes[1] == hashes[3])
    ([False, True, True, True, False], True)
    """
    hashes = tokens
    for n in range(1, max(sizes) + 1):
        shorter, hashes = hashes[:-1], tokens.copy()
        if n > 1:
            hashes[1:] += shorter ^ shorter >> _SHIFT
        hashes *= _MULTIPLIER
        if n in sizes:
            whole = np.zeros(len(tokens), bool)
            whole[n - 1 :] = texts[n - 1 :] == texts[: 1 - n or None]
            yield hashes, whole
