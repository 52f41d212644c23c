"""Mending and reading RTF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from occam_crawler.documents.completeness import Part
from occam_crawler.documents.office.extras import says_something
from occam_crawler.documents.office.form_fields import rtf_field
from occam_crawler.documents.office.prepared import Prepared
from occam_crawler.documents.office.typefaces import as_shown, is_symbolic
from occam_crawler.verdict.document_gaps import Extra

_TOKEN = re.compile(r"(?s)\\'([0-9a-fA-F]{2})|\\([a-zA-Z]+)(-?\d{1,9})? ?|\\.|[{}]|[^\\{}]+")
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+-?\d* ?|\{[^{}]*\}| )*([^\\{};]+)(?:\{[^{}]*\})*;")
_APART = re.compile(
    r"\w+tbl|list\w*table|stylesheet|info|pict|object|fldinst|(header|footer)[lrf]?|listtext|pntext"
    r"|xe|tc"
)
_EXTRAS = {
    **{f"{edge}{side}": Extra.HEADERS for edge in ("header", "footer") for side in ("", *"lrf")},
    "annotation": Extra.COMMENTS,
    "objdata": Extra.OBJECTS,
}
_EMPTY_FORM_FIELD = re.compile(
    r"(\\formfield(?:(?!\\fldrslt|\\formfield).){0,9000}+)\\fldrslt(?=(?:[{\s]|\\[a-z]+-?\d*)*+\})",
    re.DOTALL,
)
_POSITIONS = {"super": 1, "sub": -1, "nosupersub": 0}
_SPACES = ("tab", "line")
_ENDS_A_PARAGRAPH = ("par", "cell", "row", "footnote")


@dataclass
class _Format:
    font: str | None = None
    raised_by: int = 0
    hidden_by: str | None = None
    is_apart: bool = False
    """The group holds no text of the document's."""
    extra: Extra | None = None
    """What it holds instead."""
    spare: int = 1
    """How many characters follow a \\u, for readers that lack Unicode."""


def prepare_rtf(body: bytes) -> Prepared:
    reader = _Reader(_EMPTY_FORM_FIELD.sub(_with_result, body.decode("latin-1")))
    mended = "".join(reader.mended()).encode("latin-1")
    # Without its code page, only a word in ASCII can be told.
    lines = "".join(reader.plain).split("\n")
    paragraphs = [re.sub(r"\S*[^\x00-\x7f]\S*", "", line) for line in lines]
    parts = [Part("the text", paragraphs), Part("the end", None if reader.groups[1:] else ())]
    return Prepared(mended, parts, left_out=reader.left_out)


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._fonts = dict(_FONT.findall(source, 0, 200_000))
        self._to_skip = 0
        self.groups = [_Format()]
        """Those that are open."""
        self.plain: list[str] = []
        self.left_out: set[Extra] = set()

    def mended(self) -> Iterator[str]:
        place = 0
        while token := _TOKEN.match(self._source, place):
            place = token.end()
            if token[2] == "bin":
                place += max(0, int(token[3] or 0))
                yield self._source[token.start() : place]
            elif (text := self._read(token)) is None:
                yield token[0]
            else:
                yield self._mended_text(token, text)

    def _read(self, token: re.Match[str]) -> str | None:
        """Return a token's text, or obey it if it is none."""
        written, (code, word, number), now = token[0], token.groups(), self.groups[-1]
        if written == "{":
            self.groups.append(replace(now))
        elif written == "}":
            del self.groups[max(1, len(self.groups) - 1) :]
        elif word == "u" and number:
            self._to_skip = now.spare
            return chr(int(number) % 2**16)
        elif word or written == r"\*":
            _apply(word, number, now, self._fonts)
            self.plain.append("\n" if word in _ENDS_A_PARAGRAPH else " " * (word in _SPACES))
        else:
            text = chr(int(code, 16)) if code else re.sub(r"[\r\n]|^\\", "", written)
            text, self._to_skip = text[self._to_skip :], max(0, self._to_skip - len(text))
            return text
        return None

    def _mended_text(self, token: re.Match[str], text: str) -> str:
        now = self.groups[-1]
        if now.extra and now.extra not in self.left_out and says_something(text):
            self.left_out.add(now.extra)
        if now.is_apart:
            return token[0]
        if now.hidden_by:
            if now.hidden_by == "v" and text.strip():
                self.left_out.add(Extra.HIDDEN_TEXT)
            return _spelled("")
        is_known = token[2] or text.isascii()
        if is_symbolic(now.font) or (now.raised_by and is_known):
            self.plain.append(as_shown(text, now.font, now.raised_by))
            return _spelled(self.plain[-1])
        self.plain.append(text)
        return token[0]


def _with_result(field: re.Match[str]) -> str:
    shown = rtf_field(field[1])
    return f"{field[0]} {_spelled(shown) if shown in ('☐', '☑') else shown}"


def _apply(word: str | None, number: str | None, now: _Format, fonts: dict[str, str]) -> None:
    now.extra = _EXTRAS.get(word or "", now.extra)
    if word is None or (_APART.fullmatch(word) and word != "intbl"):
        now.is_apart = True
    elif word == "f":
        now.font = fonts.get(number or "")
    elif word in _POSITIONS:
        now.raised_by = _POSITIONS[word]
    elif word in ("v", "deleted"):
        now.hidden_by = None if number == "0" else word
    elif word == "plain":
        now.font, now.raised_by, now.hidden_by = None, 0, None
    elif word == "uc":
        now.spare = int(number or 0)


def _spelled(text: str) -> str:
    units = memoryview(text.encode("utf-16", "surrogatepass")).cast("h")[1:]
    return "{\\uc0 " + "".join(f"\\u{unit} " for unit in units) + "}"
