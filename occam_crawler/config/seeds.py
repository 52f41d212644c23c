"""Seeds, from the command line or from a file as people save one."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from occam_crawler.config.files import read_text
from occam_crawler.errors import BadInput
from occam_crawler.scope.hosts import is_address, is_localhost, is_valid
from occam_crawler.scope.urls import host_of, normalise

_FILE_NAME = re.compile(r"\.(csv|tsv|txt|lst|xlsx?|ods|jsonl?|ya?ml|html?|php|aspx?)$", re.I)
_PATH_START = ("/", "./", "../", "~", "\\", ".\\")
_SCHEME = re.compile(r"([a-z][a-z0-9+-]*):(?!\d+(/|$))", re.IGNORECASE)
_COMMENT = re.compile(r"(^|\s)#.*")
_INVISIBLE = re.compile(r"[\u200b-\u200f\u2060\ufeff]")
_ADDRESS_COLUMNS = ("url", "domain")
_DELIMITERS = ",;\t|"
_TIERS = {1.0: 1, 2.0: 2, 3.0: 3}


@dataclass(frozen=True)
class Seed:
    url: str
    bare: bool = False
    """It was typed without a scheme, so other spellings may be tried."""
    tier: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    @property
    def fallbacks(self) -> list[str]:
        """The URLs to try in turn if this one cannot be reached: www., then http."""
        if not self.bare:
            return []
        rest, host = self.url.removeprefix("https://"), host_of(self.url)
        if host.startswith("www.") or is_address(host) or host == "localhost":
            return [f"http://{rest}"]
        return [f"https://www.{rest}", f"http://{rest}", f"http://www.{rest}"]


def read_seeds(entries: str | Sequence[str], folder: Path = Path()) -> list[Seed]:
    """Return the seeds that some URLs, domains and files stand for. Files are under `folder`."""
    if isinstance(entries, str):
        entries = [entries] if _is_file(entries, folder) else _split(entries)
    seeds: dict[str, Seed] = {}
    for entry in entries:
        is_file = _is_file(entry, folder) or _is_file_name(entry)
        for seed in (
            _read_file(folder / Path(entry).expanduser())
            if is_file
            else [parse_seed(entry, "seeds")]
        ):
            seeds.setdefault(seed.url, seed)
    return list(seeds.values())


def _is_file(entry: str, folder: Path) -> bool:
    try:
        return not _SCHEME.match(entry[1:] or "-") and (folder / entry).expanduser().is_file()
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


def parse_seed(text: str, place: str) -> Seed:
    text = _INVISIBLE.sub("", text).strip()
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise BadInput(f"{place}: {text[:100]!r} is not an http or https URL")
    authority = re.split(r"[/?#]", text[scheme.end() :].lstrip("/") if scheme else text)[0]
    if "@" in authority:
        raise BadInput(
            f"{place}: a seed for {authority.rpartition('@')[2]!r} holds a user name; give "
            "credentials as an Authorization header in the domain's playbook"
        )
    url = normalise(text if scheme else f"https://{text}")
    host = host_of(url) if url else ""
    is_lone_word = not (scheme or "." in authority or ":" in authority or is_localhost(host))
    if url is None or is_lone_word or not is_valid(host) or re.search(r"\shttps?://|\t", text):
        raise BadInput(f"{place}: {text[:100]!r} is neither a URL nor a domain")
    return Seed(url, bare=not scheme)


def _read_file(path: Path) -> list[Seed]:
    text = read_text(path)
    if "\0" in text:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8")
    lines = io.StringIO(text, newline=None).readlines()
    try:
        seeds = list(
            _read_table(path, lines, *header)
            if (header := _find_header(lines))
            else _read_list(path, lines)
        )
    except csv.Error as error:
        raise BadInput(f"{path}: not valid CSV ({error}); look for a stray quote") from error
    if not seeds:
        raise BadInput(f"{path}: holds no seeds")
    return seeds


def _find_header(lines: Sequence[str]) -> tuple[int, str] | None:
    """Return the index of the header line and its delimiter."""
    found: tuple[int, str] | None = None
    for index, line in enumerate(lines[:100]):
        if line.lstrip().startswith("#") and not re.match(r"#[,;\t|]", line):
            continue
        rows = {
            d: next(csv.reader([line], delimiter=d, skipinitialspace=True), []) for d in _DELIMITERS
        }
        fitting = [d for d, row in rows.items() if set(_ADDRESS_COLUMNS) & set(map(_name, row))]
        if fitting:
            # A title can be the one word "Domain", so a header right below it is the real one.
            found = index, max(fitting, key=lambda delimiter: len(rows[delimiter]))
        elif found and line.strip(_DELIMITERS + " \n"):
            break
    return found


def _name(cell: str) -> str:
    return _INVISIBLE.sub("", cell).strip().lower()


def _read_table(path: Path, lines: Sequence[str], start: int, delimiter: str) -> Iterator[Seed]:
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    header = [cell.strip() for cell in next(rows)]
    names = list(map(_name, header))
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise BadInput(f"{path}, line {start + 1}: the column {repeated!r} is given twice")
    for row in rows:
        place = f"{path}, line {start + rows.line_num}"
        cells = [cell.strip() for cell in row]
        if not any(cells) or list(map(_name, cells)) == names or _is_comment(cells, names):
            continue
        if len(header) == 1:
            cells = [_COMMENT.sub("", delimiter.join(row)).strip().rstrip(delimiter)]
        if any(cells[len(header) :]):
            raise BadInput(
                f"{place}: more cells than the header has; put quotes around a value that holds "
                f"{delimiter!r}"
            )
        yield _row_seed(dict(zip(header, cells + [""] * len(header), strict=False)), place)


def _is_comment(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Say whether a row is a comment, and not data that starts with a rank such as "#1"."""
    addresses = (cell for name, cell in zip(names, cells, strict=False) if name in _ADDRESS_COLUMNS)
    return cells[0].startswith("#") and not any(re.fullmatch(r"[^#\s]+\.\S+", a) for a in addresses)


def _row_seed(row: Mapping[str, str], place: str) -> Seed:
    named = {_name(column): value for column, value in row.items()}
    address = next((name for name in _ADDRESS_COLUMNS if named.get(name)), None)
    if address is None:
        raise BadInput(f"{place}: the row has no url or domain")
    try:
        tier = _tier(named.get("tier", ""))
    except (ValueError, KeyError):
        raise BadInput(f"{place}: tier must be 1, 2 or 3, not {named['tier']!r}") from None
    columns = {c: v for c, v in row.items() if _name(c) not in (address, "url", "tier", "")}
    return replace(parse_seed(named[address], place), tier=tier, columns=columns)


def _tier(cell: str) -> int | None:
    return _TIERS[float(cell.lower().removeprefix("tier").replace(",", "."))] if cell else None


def _read_list(path: Path, lines: Iterable[str]) -> Iterator[Seed]:
    for number, line in enumerate(lines, 1):
        entry = _COMMENT.sub("", line).strip().rstrip(",;\t ").strip('"')
        if not entry:
            continue
        place = f"{path}, line {number}"
        advice = "; give one seed to a line, or a header with a url or domain column"
        try:
            if re.search(r"[,;]\s*https?://", entry.partition("?")[0]) or (
                path.suffix.lower() == ".csv" and re.search(r"[,;]", entry) and '"' not in line
            ):
                raise BadInput(f"{place}: {entry[:100]!r} has several cells")
            yield parse_seed(entry, place)
        except BadInput as error:
            raise BadInput(f"{error}{advice}") from error
