"""Finding the language data that OCR needs. The engine, Tesseract, is inside liteparse."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from occam_crawler.errors import BadInput

_SHARED = ("/usr/share", "/usr/local/share", "/opt/homebrew/share", f"{sys.prefix}/share")
_BELOW = ("tesseract-ocr/*/tessdata", "tesseract/tessdata", "tessdata")


@dataclass(frozen=True)
class Ocr:
    folder: Path
    languages: tuple[str, ...]
    seconds: float
    """For one document."""


def find_ocr(languages: Sequence[str], seconds: float) -> Ocr | None:
    """Return None if English is not installed. Raise BadInput if a named language is not.

    liteparse would download a language that it does not find, so it is never asked for one.
    """
    wanted, installed = tuple(languages) or ("eng",), set[str]()
    for folder in _folders():
        own = {path.stem for path in folder.glob("*.traineddata") if path.is_file()}
        if own.issuperset(wanted):
            return Ocr(folder.absolute(), wanted, seconds)
        installed |= own - {"osd"}
    if not languages:
        return None
    name = next((each for each in wanted if each not in installed), wanted[-1])
    raise BadInput(
        f"OCCAM_OCR_LANGUAGES: {name!r} is not among Tesseract's installed languages "
        f"({', '.join(sorted(installed)) or 'none'}). It takes codes such as deu and chi_sim, "
        "which Debian has as tesseract-ocr-deu and tesseract-ocr-chi-sim"
    )


def _folders() -> Iterator[Path]:
    if given := os.environ.get("TESSDATA_PREFIX"):
        yield from (Path(given).expanduser(), Path(given).expanduser() / "tessdata")
        return
    for shared in _SHARED:
        for below in _BELOW:
            yield from sorted(Path(shared).glob(below), reverse=True)


if __name__ == "__main__":  # For ./run.
    sys.exit(find_ocr((), 0) is None)
