"""The trained models: plain arrays, which `python -m training` rebuilds."""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from io import BytesIO
from typing import Any

import numpy as np

FORMAT_VERSION = 1

Legend = Mapping[str, Sequence[str]]
"""What the positions in a model's arrays stand for, as in `{"classes": ["article", "forum"]}`.

A model is saved with the legend of the code that trained it: its classes, and the names or the
version of its features. Arrays have no names of their own, so without this check a new or
reordered class would silently relabel pages.
"""


class StaleModelError(ValueError):
    """The code has changed since a model was trained."""


def load_model(
    name: str, legend: Legend | None = None, package: str = __name__
) -> Mapping[str, Any]:
    """Return a bundled model's arrays, if it was saved with the legend that the caller expects."""
    data = files(package).joinpath(f"{name}.npz").read_bytes()
    with np.load(BytesIO(data), allow_pickle=False) as stored:
        arrays = dict(stored)
    if arrays["format_version"] != FORMAT_VERSION:
        raise StaleModelError(f"{name}.npz is in the format of another release")
    trained = json.loads(str(arrays.pop("legend", "{}")))
    expected = {part: list(map(str, names)) for part, names in (legend or {}).items()}
    for part in expected | trained:
        if trained.get(part) != expected.get(part):
            raise StaleModelError(
                f"{name}.npz was trained with the {part} {trained.get(part)}, but the code has "
                f"{expected.get(part)}. Train it again with `python -m training`"
            )
    return arrays


def vocabulary(lines: Any) -> dict[str, int]:
    """Read a vocabulary, which is stored as the bytes of its lines."""
    return {word: number for number, word in enumerate(lines.tobytes().decode().split("\n"))}
