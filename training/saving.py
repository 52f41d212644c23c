"""Writing a model where the package finds it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from occam_crawler import models

SEED = 0


def save_model(name: str, arrays: Mapping[str, Any]) -> None:
    path = Path(models.__file__).with_name(f"{name}.npz")
    np.savez_compressed(path, format_version=models.FORMAT_VERSION, **arrays)


def as_lines(words: Iterable[str]) -> Any:
    return np.frombuffer("\n".join(words).encode(), np.uint8)
