"""Estimating how much writing a picture has.

Writing is thin strokes on an even ground, and print is such strokes in lines with gaps between. A
photograph has no even ground where it has detail, and a drawing has no lines. The sizes are in
pixels, at about 100 dpi.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]

_TILE = 48
"""About six letters wide. A line that slants by 3 degrees still lies level within one."""
_INK, _GROUND = 45, 20
"""In levels of grey from a tile's median: ink differs by more, and the ground by less."""
_EVEN = 0.55
"""The share of a tile that is ground. Dense print leaves about 0.65."""
_BUSY = 6
"""The edges in one row of a tile that three strokes make."""
_LINE_HEIGHTS = (4, 30)
_EDGES_IN_A_LETTER = 20


class Writing(NamedTuple):
    """Both are in characters, roughly."""

    in_lines: float
    in_all: float
    """With handwriting, and the strokes of a detailed drawing."""


def writing_in(pixels: Pixels) -> Writing:
    ink = _ink(pixels)
    upright, sideways = _edges(ink), _edges(ink.T)
    in_lines = max(_in_lines(upright), _in_lines(sideways))
    in_all = upright[upright >= _BUSY].sum()
    return Writing(in_lines / _EDGES_IN_A_LETTER, float(in_all) / _EDGES_IN_A_LETTER)


def _ink(pixels: Pixels) -> Mask:
    """Mark what stands out from its tile's ground, in the tiles that have one."""
    padded = np.pad(pixels, [(0, -size % _TILE) for size in pixels.shape], mode="edge")
    rows, columns = (size // _TILE for size in padded.shape)
    tiles = padded.reshape(rows, _TILE, columns, _TILE).astype(np.int16)
    ground = np.median(tiles[:, ::3, :, ::3], axis=(1, 3), keepdims=True).astype(np.int16)
    contrast = np.abs(tiles - ground)
    is_even = (contrast < _GROUND).mean(axis=(1, 3), keepdims=True) >= _EVEN
    ink: Mask = ((contrast > _INK) & is_even).reshape(padded.shape)
    return ink


def _edges(ink: Mask) -> NDArray[np.int64]:
    """Count where ink starts or ends, in each row of each strip that is one tile wide."""
    strips = ink.reshape(len(ink), -1, _TILE)
    edges: NDArray[np.int64] = (strips[:, :, 1:] != strips[:, :, :-1]).sum(axis=2)
    return edges


def _in_lines(edges: NDArray[np.int64]) -> float:
    """Count the edges of what is as high as a line, and goes on in the strips on both sides."""
    is_line = np.zeros(edges.shape, bool)
    for strip, own in enumerate(edges.T):
        bounds = np.flatnonzero(np.diff(own >= _BUSY, prepend=False, append=False))
        for start, end in bounds.reshape(-1, 2):
            if _LINE_HEIGHTS[0] <= end - start <= _LINE_HEIGHTS[1]:
                is_line[start:end, strip] = _has_gaps(own, start, end)
    inner = is_line[:, :-2] & is_line[:, 1:-1] & is_line[:, 2:]
    goes_on = np.zeros(edges.shape, bool)
    for shift in range(3):
        goes_on[:, shift : shift + inner.shape[1]] |= inner
    return float(edges[goes_on].sum())


def _has_gaps(edges: NDArray[np.int64], start: int, end: int) -> bool:
    """Say whether there is a clear row just above and just below. A table's rule may cross it."""
    reach = max(4, end - start)
    above, below = edges[max(0, start - reach) : start], edges[end : end + reach]
    return bool(above.min(initial=_BUSY) <= 2 and below.min(initial=_BUSY) <= 2)
