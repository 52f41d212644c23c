"""Lists of words as arrays, made without a Python object for each word.

A word's key is its first eight bytes, read as one number. So "navigate" and "navigated" are one
word to the model, which also spares it most endings.
"""

from typing import Any, NamedTuple

import numpy as np

_KEY_BYTES = 8
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)


class Bags(NamedTuple):
    """Some lists of words, end to end."""

    keys: Any
    bounds: Any
    """Where each list starts, and where the last one ends."""


def bags_of(lines: bytes) -> Bags:
    """Return a bag for each line of some text, whose words are separated by spaces."""
    padded = b"\n" + lines + b"\n" + b" " * _KEY_BYTES
    chars = np.frombuffer(padded, np.uint8)
    in_word = chars > ord(" ")
    edges = (in_word[1:] != in_word[:-1]).nonzero()[0] + 1
    starts, ends = edges[::2], edges[1::2]
    from_each_byte = np.ndarray(len(padded) - _KEY_BYTES + 1, "<u8", padded, strides=1)
    keys = from_each_byte[starts] & _MASKS.take(ends - starts, mode="clip")
    return Bags(keys, starts.searchsorted((chars == ord("\n")).nonzero()[0]))


def vocabulary_of(keys: Any) -> Any:
    """Return some keys in order, after a 0 that stands for every other word."""
    found = np.zeros(len(keys) + 1, np.uint64)
    found[1:] = keys
    found.sort()
    return found


def ids_in(vocabulary: Any, keys: Any) -> Any:
    """Return the place of each key in a vocabulary, or else 0."""
    places = vocabulary.searchsorted(keys)
    places[vocabulary.take(places, mode="clip") != keys] = 0
    return places
