"""Writing a model where the package finds it."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from occam_crawler import models

SEED = 0


def save_model(
    name: str,
    arrays: Mapping[str, Any],
    legend: models.Legend | None = None,
    package: ModuleType = models,
) -> None:
    """Replace a bundled model. `load_model` will have to be given the same legend."""
    path = Path(str(package.__file__)).with_name(f"{name}.npz")
    header = {"format_version": models.FORMAT_VERSION, "legend": json.dumps(legend or {})}
    np.savez_compressed(path, **{**arrays, **header})


def as_lines(words: Iterable[str]) -> Any:
    return np.frombuffer("\n".join(words).encode(), np.uint8)
