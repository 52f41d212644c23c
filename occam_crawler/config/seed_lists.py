"""The value of `seeds`: URLs, domains and files, with commas between them."""

import re
from collections.abc import Sequence
from pathlib import Path

from occam_crawler.config.seed_files import read_seed_file
from occam_crawler.config.seeds import SCHEME, Seed, parse_seed
from occam_crawler.urls.parsing import Keep

_FILE_NAME = re.compile(r"\.(csv|tsv|txt|lst|xlsx?|ods|jsonl?|ya?ml|html?|php|aspx?)$", re.I)
_PATH_START = ("/", "./", "../", "~", "\\", ".\\")


def read_seeds(
    entries: str | Sequence[str], folder: Path = Path(), keeps: Keep = Keep.SESSION_IDS
) -> list[Seed]:
    """Return the seeds that some URLs, domains and files stand for. Files are under `folder`."""
    if isinstance(entries, str):
        entries = [entries] if _is_file(entries, folder) else _split(entries)
    seeds: dict[str, Seed] = {}
    for entry in entries:
        is_file = _is_file(entry, folder) or _is_file_name(entry)
        for seed in (
            read_seed_file(folder / Path(entry).expanduser())
            if is_file
            else [parse_seed(entry, "seeds", keeps)]
        ):
            seeds.setdefault(seed.url, seed)
    return list(seeds.values())


def _is_file(entry: str, folder: Path) -> bool:
    try:
        return not SCHEME.match(entry[1:] or "-") and (folder / entry).expanduser().is_file()
    except (OSError, ValueError, RuntimeError):
        return False


def _is_file_name(entry: str) -> bool:
    if "://" in entry:
        return False
    is_page = "/" in entry and re.search(r"\.(html?|php|aspx?)$", entry, re.IGNORECASE)
    return entry.startswith(_PATH_START) or (bool(_FILE_NAME.search(entry)) and not is_page)


def _split(text: str) -> list[str]:
    """Split at commas, but not at one that is inside a URL's path or query."""
    entries: list[str] = []
    for piece in text.split(","):
        inside_url = entries and re.search(r"(?<!/)/(?!/)|\?", entries[-1]) and piece[:1].strip()
        if inside_url and not _starts_entry(piece):
            entries[-1] += f",{piece}"
        elif piece.strip():
            entries.append(piece.strip())
    return entries


def _starts_entry(piece: str) -> bool:
    if re.search(r"\.(html?|php|aspx?)$", piece.partition("/")[0]):
        return False
    host = r"([\w-]+\.)+[^\W\d_][\w-]+|localhost|\d+(\.\d+){3}"
    return bool(re.match(rf"\w+://|\.*/|({host})([:/]|\s*$)", piece) or " " in piece.strip())
