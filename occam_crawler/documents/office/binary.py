"""Mending and reading .doc, and reading .ppt, as [MS-DOC] and [MS-PPT] lay them out."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from io import BytesIO
from itertools import pairwise
from struct import error as StructError
from struct import unpack_from
from typing import NamedTuple

from olefile import OleFileIO

from occam_crawler.documents.completeness import Part
from occam_crawler.documents.conversion import NoText
from occam_crawler.documents.office.extras import says_something
from occam_crawler.documents.office.form_fields import binary_field
from occam_crawler.documents.office.prepared import Prepared
from occam_crawler.documents.office.slide_runs import raised_runs
from occam_crawler.documents.office.typefaces import as_shown
from occam_crawler.verdict.document_gaps import Extra
from occam_crawler.verdict.reasons import Reason

_WORD_97 = 0xC1
_IS_ENCRYPTED, _USES_SECOND_TABLE, _IS_NARROW = 0x100, 0x200, 0x40000000
# Where the file's header gives the length of its text, and the places of three tables.
_TEXT_LENGTH, _RUNS, _FONTS, _PIECES = 0x4C, 0xFA, 0x112, 0x1A2
_DELETED, _HIDDEN, _POSITION, _FONT, _SYMBOL, _SPECIAL = 0x800, 0x83C, 0x2A48, 0x4A4F, 0x6A09, 0x855
_IS_FORM_FIELD, _DATA_PLACE, _STRUCK_TWICE = 0x806, 0x6A03, 0x2A53
_ON = (1, 0x81)
_FORM_FIELD = re.compile("\x13 *FORM(?:CHECKBOX|DROPDOWN) *\x01 *\x14?\x15")
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
_FIELD_CODE = re.compile("\x13[^\x13-\x15]*[\x14\x15]")
_SLIDE, _SLIDE_TEXTS, _TEXT_STYLES, _OBJECT = 1006, 4080, 4001, 4035
_ENCODINGS = {4000: "utf-16-le", 4008: "latin-1"}
"""By the kind of a record that holds text."""


_Run = tuple[int, int, dict[int, int]]


class _Piece(NamedTuple):
    start: int
    end: int
    encoding: str


class _Atom(NamedTuple):
    """A record of a .ppt that holds no others."""

    kind: int
    piece: _Piece
    is_shown: bool


class _Mender:
    """Rewrites characters in place. Each takes one that the text lacks, to stand in for it."""

    def __init__(self, stream: bytearray, pieces: list[_Piece]) -> None:
        self._stream, self._pieces = stream, pieces
        used = set(_text(stream, pieces))
        self._spare = [each for each in map(chr, range(0xA1, 0x100)) if each not in used | {"\xad"}]
        self._stand_ins: dict[str, str] = {}

    def meanings(self) -> dict[int, str]:
        return {ord(stand_in): meant for meant, stand_in in self._stand_ins.items()}

    def mend_run(self, start: int, end: int, shown: Callable[[str], list[str]]) -> None:
        for piece in (p for p in self._pieces if p.start < end and start < p.end):
            own = _Piece(max(start, piece.start), min(end, piece.end), piece.encoding)
            self._rewrite(own, shown(_text(self._stream, [own])))

    def mend_fields(self, results: Mapping[int, str]) -> None:
        """`results` has what each form field shows, by the place of the \\x01 in its code."""
        for piece in self._pieces:
            text = _text(self._stream, [piece])
            for field in _FORM_FIELD.finditer(text):
                start, mark, end = (
                    piece.start + len(text[:at].encode(piece.encoding, "replace"))
                    for at in (field.start(), text.index("\x01", field.start()), field.end())
                )
                if mark in results:
                    shown = [results[mark], *[""] * (len(field[0]) - 1)]
                    self._rewrite(_Piece(start, end, piece.encoding), shown)

    def _rewrite(self, piece: _Piece, shown: list[str]) -> None:
        text = _text(self._stream, [piece])
        if shown == list(text):
            return
        mended = "".join(map(self._stand_in, text, shown)).encode(piece.encoding, "replace")
        if len(mended) == len(self._stream[piece.start : piece.end]):
            self._stream[piece.start : piece.end] = mended

    def _stand_in(self, old: str, new: str) -> str:
        if new != old and new not in self._stand_ins and self._spare:
            self._stand_ins[new] = self._spare.pop()
        return old if new == old else self._stand_ins.get(new, old)


def prepare_doc(body: bytes) -> Prepared:
    ole = OleFileIO(file := BytesIO(body), write_mode=True)
    stream = bytearray(ole.openstream("WordDocument").read())
    (version,), (flags,) = unpack_from("<H", stream, 2), unpack_from("<H", stream, 10)
    if flags & _IS_ENCRYPTED:
        raise NoText(Reason.LOCKED, "it has a password")
    if version < _WORD_97:
        return Prepared(body, [])
    table = ole.openstream("1Table" if flags & _USES_SECOND_TABLE else "0Table").read()
    runs, fonts, pieces = (
        table[start : start + size]
        for start, size in (unpack_from("<II", stream, at) for at in (_RUNS, _FONTS, _PIECES))
    )
    places, names = list(_pieces(pieces)), _font_names(fonts)
    mender, formatted = _Mender(stream, places), list(_runs(stream, runs))
    left_out = set(_extras(ole, stream, places, formatted))
    for start, end, properties in formatted:
        mender.mend_run(start, end, partial(_shown, properties=properties, fonts=names))
    if results := _form_fields(ole, formatted):
        mender.mend_fields(results)
    ole.write_stream("WordDocument", bytes(stream))
    meanings = mender.meanings()
    text = _text(stream, places)
    length, *between, in_boxes = unpack_from("<7I", stream, _TEXT_LENGTH)
    paragraphs, boxes = (
        re.split("[\r\x07]", _without_codes(own.translate(meanings)).replace("\x1f", ""))
        for own in (text[:length], text[length + sum(between) :][:in_boxes])
    )
    return Prepared(file.getvalue(), [Part("the text", paragraphs)], meanings, left_out, boxes)


def prepare_ppt(body: bytes) -> Prepared:
    ole = OleFileIO(file := BytesIO(body), write_mode=True)
    if ole.exists("EncryptedSummary"):
        raise NoText(Reason.LOCKED, "it has a password")
    stream = bytearray(ole.openstream("PowerPoint Document").read())
    atoms = list(_atoms(stream, 0, len(stream)))
    mender = _Mender(stream, [atom.piece for atom in atoms if atom.kind in _ENCODINGS])
    for text, styles in _styled_texts(atoms):
        with suppress(StructError):  # Then the text is read as it stands.
            _mend_slide_text(mender, text, bytes(stream[styles.start : styles.end]))
    if meanings := mender.meanings():
        ole.write_stream("PowerPoint Document", bytes(stream))
    shown = (atom.piece for atom in atoms if atom.is_shown and atom.kind in _ENCODINGS)
    texts = dict.fromkeys(_text(stream, [piece]).translate(meanings) for piece in shown)
    left_out = {Extra.OBJECTS for atom in atoms if atom.kind == _OBJECT}
    return Prepared(file.getvalue(), [Part("the slides", list(texts))], meanings, left_out)


def _without_codes(text: str) -> str:
    while _FIELD_CODE.search(text):
        text = _FIELD_CODE.sub("", text)
    return text


def _form_fields(ole: OleFileIO, runs: list[_Run]) -> dict[int, str]:
    places = {
        start: own[_DATA_PLACE]
        for start, _, own in runs
        if own.get(_IS_FORM_FIELD) and _DATA_PLACE in own
    }
    data = ole.openstream("Data").read() if places and ole.exists("Data") else b""
    results = {}
    for start, place in places.items():
        with suppress(StructError):  # A link has such data too, of another shape.
            results[start] = binary_field(data, place)
    return results


def _extras(
    ole: OleFileIO, stream: bytearray, pieces: list[_Piece], runs: list[_Run]
) -> Iterator[Extra]:
    body, notes, headers, _, comments = unpack_from("<5I", stream, _TEXT_LENGTH)
    if says_something(_without_codes(_text(stream, pieces)[body + notes :][:headers])):
        yield Extra.HEADERS
    if comments:
        yield Extra.COMMENTS
    if any(own.get(_HIDDEN) in _ON and _SPECIAL not in own for _, _, own in runs):
        yield Extra.HIDDEN_TEXT
    if any(own.get(_STRUCK_TWICE) in _ON for _, _, own in runs):
        yield Extra.STRIKES
    if any(path[0] == "ObjectPool" for path in ole.listdir()):
        yield Extra.OBJECTS


def _pieces(table: bytes) -> Iterator[_Piece]:
    at = 0
    while table[at] == 1:
        at += 3 + unpack_from("<H", table, at + 1)[0]
    count = (unpack_from("<I", table, at + 1)[0] - 4) // 12
    for number, (first, last) in enumerate(pairwise(unpack_from(f"<{count + 1}I", table, at + 5))):
        (start,) = unpack_from("<I", table, at + 11 + 4 * count + 8 * number)
        if start & _IS_NARROW:
            start = (start - _IS_NARROW) // 2
            yield _Piece(start, start + last - first, "cp1252")
        else:
            yield _Piece(start, start + 2 * (last - first), "utf-16-le")


def _text(stream: bytearray, pieces: list[_Piece]) -> str:
    return "".join(stream[start:end].decode(encoding, "replace") for start, end, encoding in pieces)


def _font_names(table: bytes) -> dict[int, str]:
    names, at = dict[int, str](), 4
    while at < len(table):
        name = table[at + 40 : at + 1 + table[at]].decode("utf-16-le", "replace")
        names[len(names)], at = name.partition("\0")[0], at + 1 + table[at]
    return names


def _runs(stream: bytearray, table: bytes) -> Iterator[_Run]:
    """Yield where each formatted run starts and ends in the stream, with its properties."""
    count = (len(table) - 4) // 8
    for number in unpack_from(f"<{count}I", table, 4 * (count + 1)):
        page = stream[512 * number : 512 * number + 512]
        for run, (start, end) in enumerate(pairwise(unpack_from(f"<{page[511] + 1}I", page))):
            if at := 2 * page[4 * (page[511] + 1) + run]:
                yield start, end, dict(_properties(page[at + 1 : at + 1 + page[at]]))


def _properties(data: bytearray) -> Iterator[tuple[int, int]]:
    at = 0
    while at + 2 < len(data):
        name = int.from_bytes(data[at : at + 2], "little")
        size = _OPERAND_BYTES[name >> 13] or 1 + data[at + 2]
        yield name, int.from_bytes(data[at + 2 : at + 2 + size], "little")
        at += 2 + size


def _shown(text: str, properties: dict[int, int], fonts: dict[int, str]) -> list[str]:
    """Return what each character shows. Control characters mark fields and paragraphs, and stay."""
    if properties.get(_DELETED) in _ON or properties.get(_HIDDEN) in _ON:
        is_field = _SPECIAL in properties
        return [each if each < " " or is_field else "" for each in text]
    font, raised_by = properties.get(_FONT, -1), {1: 1, 2: -1}.get(properties.get(_POSITION, 0), 0)
    drawn = text
    if _SYMBOL in properties:
        code, font = divmod(properties[_SYMBOL], 2**16)
        drawn = chr(code) * len(text)
    name = fonts.get(font)
    pairs = zip(text, drawn, strict=True)
    return [old if old <= " " else as_shown(new, name, raised_by) for old, new in pairs]


def _atoms(
    stream: bytearray, at: int, end: int, *, is_shown: bool = False, depth: int = 0
) -> Iterator[_Atom]:
    while at + 8 <= end and depth < 20:
        flags, kind, size = unpack_from("<HHI", stream, at)
        start, at = at + 8, min(end, at + 8 + size)
        if flags & 15 == 15:
            is_own = kind == _SLIDE or (kind == _SLIDE_TEXTS and flags >> 4 == 0)
            yield from _atoms(stream, start, at, is_shown=is_shown or is_own, depth=depth + 1)
        else:
            yield _Atom(kind, _Piece(start, at, _ENCODINGS.get(kind, "")), is_shown)


def _styled_texts(atoms: list[_Atom]) -> Iterator[tuple[_Piece, _Piece]]:
    for text, styles in pairwise(atoms):
        if text.kind in _ENCODINGS and styles.kind == _TEXT_STYLES:
            yield text.piece, styles.piece


def _mend_slide_text(mender: _Mender, text: _Piece, styles: bytes) -> None:
    width = len(" ".encode(text.encoding))
    for start, end, raised_by in raised_runs(styles, (text.end - text.start) // width):
        shown = partial(_shown, properties={_POSITION: 1 if raised_by > 0 else 2}, fonts={})
        mender.mend_run(text.start + width * start, text.start + width * end, shown)
