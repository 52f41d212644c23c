"""The trained models: plain arrays, which `python -m training` rebuilds."""

from collections.abc import Mapping
from importlib.resources import files
from io import BytesIO
from typing import Any

import numpy as np

FORMAT_VERSION = 1


def load_model(name: str) -> Mapping[str, Any]:
    data = files(__package__).joinpath(f"{name}.npz").read_bytes()
    with np.load(BytesIO(data), allow_pickle=False) as arrays:
        if arrays["format_version"] != FORMAT_VERSION:
            raise ValueError(f"the {name} model is of another release")
        return dict(arrays)


def vocabulary(lines: Any) -> dict[str, int]:
    """Read a vocabulary, which is stored as the bytes of its lines."""
    return {word: number for number, word in enumerate(lines.tobytes().decode().split("\n"))}
