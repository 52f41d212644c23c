"""Mending and reading .doc, and reading .ppt, as [MS-DOC] and [MS-PPT] lay them out."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from struct import unpack_from
from typing import NamedTuple

from olefile import OleFileIO

from occam_crawler.access.documents.completeness import Part
from occam_crawler.access.documents.conversion import NoText
from occam_crawler.access.documents.office.prepared import Prepared
from occam_crawler.access.documents.office.typefaces import as_shown
from occam_crawler.access.reasons import Reason

_WORD_97 = 0xC1
_IS_ENCRYPTED, _USES_SECOND_TABLE, _IS_NARROW = 0x100, 0x200, 0x40000000
# Where the file's header gives the length of its text, and the places of three tables.
_TEXT_LENGTH, _RUNS, _FONTS, _PIECES = 0x4C, 0xFA, 0x112, 0x1A2
_DELETED, _HIDDEN, _POSITION, _FONT, _SYMBOL, _SPECIAL = 0x800, 0x83C, 0x2A48, 0x4A4F, 0x6A09, 0x855
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
_FIELD_CODE = re.compile("\x13[^\x13-\x15]*[\x14\x15]")
_SLIDE, _SLIDE_TEXTS, _WIDE_TEXT, _NARROW_TEXT = 1006, 4080, 4000, 4008


class _Piece(NamedTuple):
    start: int
    end: int
    encoding: str


def prepare_doc(body: bytes) -> Prepared:
    """Rewrite characters in place. Each takes one that the text lacks, to stand in for it."""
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
    used = set(_text(stream, places))
    spare = [each for each in map(chr, range(0xA1, 0x100)) if each not in used | {"\xad"}]
    stand_ins: dict[str, str] = {}
    for start, end, properties in _runs(stream, runs):
        for piece in (p for p in places if p.start < end and start < p.end):
            span = slice(max(start, piece.start), min(end, piece.end))
            text = stream[span].decode(piece.encoding, "replace")
            if (shown := _shown(text, properties, names)) == list(text):
                continue
            for old, new in zip(text, shown, strict=True):
                if new != old and new not in stand_ins and spare:
                    stand_ins[new] = spare.pop()
            pairs = zip(text, shown, strict=True)
            mended = "".join(old if old == new else stand_ins.get(new, old) for old, new in pairs)
            if len(data := mended.encode(piece.encoding, "replace")) == len(stream[span]):
                stream[span] = data
    ole.write_stream("WordDocument", bytes(stream))
    meanings = {ord(stand_in): meant for meant, stand_in in stand_ins.items()}
    text = _text(stream, places)[: unpack_from("<I", stream, _TEXT_LENGTH)[0]].translate(meanings)
    while _FIELD_CODE.search(text):
        text = _FIELD_CODE.sub("", text)
    paragraphs = re.split("[\r\x07]", text.replace("\x1f", ""))
    return Prepared(file.getvalue(), [Part("the text", paragraphs)], stand_ins=meanings)


def prepare_ppt(body: bytes) -> Prepared:
    ole = OleFileIO(BytesIO(body))
    if ole.exists("EncryptedSummary"):
        raise NoText(Reason.LOCKED, "it has a password")
    stream = memoryview(ole.openstream("PowerPoint Document").read())
    return Prepared(body, [Part("the slides", list(dict.fromkeys(_slide_texts(stream))))])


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


def _runs(stream: bytearray, table: bytes) -> Iterator[tuple[int, int, dict[int, int]]]:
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
    if properties.get(_DELETED) in (1, 0x81) or properties.get(_HIDDEN) in (1, 0x81):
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


def _slide_texts(records: memoryview, *, is_shown: bool = False, depth: int = 0) -> Iterator[str]:
    at = 0
    while at + 8 <= len(records) and depth < 20:
        flags, kind, size = unpack_from("<HHI", records, at)
        data, at = records[at + 8 : at + 8 + size], at + 8 + size
        if flags & 15 == 15:
            is_own = kind == _SLIDE or (kind == _SLIDE_TEXTS and flags >> 4 == 0)
            yield from _slide_texts(data, is_shown=is_shown or is_own, depth=depth + 1)
        elif is_shown and kind in (_WIDE_TEXT, _NARROW_TEXT):
            yield str(data, "utf-16-le" if kind == _WIDE_TEXT else "latin-1", "replace")
