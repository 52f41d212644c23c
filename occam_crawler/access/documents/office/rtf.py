"""Mending and reading RTF."""

import re
from dataclasses import dataclass, replace

from occam_crawler.access.documents.completeness import Part
from occam_crawler.access.documents.office.prepared import Prepared
from occam_crawler.access.documents.office.typefaces import as_shown, is_symbolic

_TOKEN = re.compile(r"(?s)\\'([0-9a-fA-F]{2})|\\([a-zA-Z]+)(-?\d{1,9})? ?|\\.|[{}]|[^\\{}]+")
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+-?\d* ?|\{[^{}]*\}| )*([^\\{};]+)(?:\{[^{}]*\})*;")
_APART = re.compile(
    r"\w+tbl|list\w*table|stylesheet|info|pict|object|fldinst|(header|footer)[lrf]?|listtext|pntext"
    r"|xe|tc"
)
_POSITIONS = {"super": 1, "sub": -1, "nosupersub": 0}
_ENDS_A_PARAGRAPH = ("par", "cell", "row", "footnote")


@dataclass
class _Format:
    font: str | None = None
    raised_by: int = 0
    is_hidden: bool = False
    is_apart: bool = False
    """The group holds no text of the document's."""
    spare: int = 1
    """How many characters follow a \\u, for readers that lack Unicode."""


def prepare_rtf(body: bytes) -> Prepared:
    source = body.decode("latin-1")
    fonts = dict(_FONT.findall(source, 0, 200_000))
    stack, mended, plain, place, to_skip = [_Format()], [], [], 0, 0
    while token := _TOKEN.match(source, place):
        written, (code, word, number), now = token[0], token.groups(), stack[-1]
        place, text = token.end(), None
        if written == "{":
            stack.append(replace(now))
        elif written == "}":
            del stack[max(1, len(stack) - 1) :]
        elif word == "bin":
            place += max(0, int(number or 0))
            written = source[token.start() : place]
        elif word == "u" and number:
            text, to_skip = chr(int(number) % 2**16), now.spare
        elif word or written == r"\*":
            _apply(word, number, now, fonts)
            plain.append("\n" if word in _ENDS_A_PARAGRAPH else " " * (word in ("tab", "line")))
        else:
            text = chr(int(code, 16)) if code else re.sub(r"[\r\n]|^\\", "", written)
            text, to_skip = text[to_skip:], max(0, to_skip - len(text))
        if text is not None and not now.is_apart:
            if now.is_hidden or now.raised_by or is_symbolic(now.font):
                is_plain = word or text.isascii() or is_symbolic(now.font)
                if now.is_hidden or is_plain:
                    text = "" if now.is_hidden else as_shown(text, now.font, now.raised_by)
                    written = _spelled(text)
            plain.append(text)
        mended.append(written)
    # Without its code page, only a word in ASCII can be told.
    paragraphs = [re.sub(r"\S*[^\x00-\x7f]\S*", "", p) for p in "".join(plain).split("\n")]
    parts = [Part("the text", paragraphs), Part("the end", None if stack[1:] else ())]
    return Prepared("".join(mended).encode("latin-1"), parts)


def _apply(word: str | None, number: str | None, now: _Format, fonts: dict[str, str]) -> None:
    if word is None or (_APART.fullmatch(word) and word != "intbl"):
        now.is_apart = True
    elif word == "f":
        now.font = fonts.get(number or "")
    elif word in _POSITIONS:
        now.raised_by = _POSITIONS[word]
    elif word in ("v", "deleted"):
        now.is_hidden = number != "0"
    elif word == "plain":
        now.font, now.raised_by, now.is_hidden = None, 0, False
    elif word == "uc":
        now.spare = int(number or 0)


def _spelled(text: str) -> str:
    units = memoryview(text.encode("utf-16", "surrogatepass")).cast("h")[1:]
    return "{\\uc0 " + "".join(f"\\u{unit} " for unit in units) + "}"
