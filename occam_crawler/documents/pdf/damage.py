"""Finding the pages whose content is damaged.

PDFium draws such a page as far as it can, or not at all, and reports no error. So it is asked for a
copy of the file, which it writes decrypted and in one plain syntax, and the streams are checked.
"""

import re
import zlib
from base64 import a85decode
from collections.abc import Iterator
from io import BytesIO

from pypdfium2 import PdfDocument, raw

_HEAD = re.compile(rb"\d+ \d+ obj\r\n(.*?)(?:(?<=>>)(stream)\r\n|\r\nendobj)", re.DOTALL)
_REFERENCE = re.compile(rb"(\d+) \d+ R")
_XREF_SECTION = re.compile(rb"(\d+) \d+\r\n((?:\d{10} \d{5} [nf]\r\n)+)")
_XREF_ENTRY_BYTES = 20
_FILTER = re.compile(rb"/(\w+Decode)\b")
_FLUSHED = b"\x00\x00\xff\xff"
"""Ends the compressed data of writers that flush a stream and never finish it."""
_END_OF_JPEG = b"\xff\xd9"
_DRAWS_OBJECT = re.compile(rb"/([^\s/]+)\s+Do\b")
_INLINE_IMAGE = re.compile(rb"BI\s*/.*?\sID\s.*?EI(?=\s|$)", re.DOTALL)
_STRING = rb"\((?:[^\\()]++|\\.|\((?:[^\\()]++|\\.|\((?:[^\\()]++|\\.)*+\))*+\))*+\)"
# A content stream's syntax, by ISO 32000-1, section 7.2 and table A.1. Writers also emit `nan`.
_CONTENT = re.compile(
    rb"(?:[\s\d.+\-\[\]]++|%b|T[*cdDfjJLmrswz]|/[^\s/\[\]()<>]*+|<[\s\da-fA-F]*+>|<<|>>|%%[^\r\n]*+"
    rb"|(?:[BE]MC|BDC|[BE][TX]|[MD]P|Do|SCN?|scn?|CS|cs|RG|rg|cm|gs|r[ei]|sh|[bBfW]\*"
    rb"|[bBcdfFgGhijJkKlmMnqQsSvwWy'\"]|true|false|null|nan|inf|e(?=[-+]?\d))(?![a-zA-Z])"
    rb"|(?:[qQ]|[BE]T|EMC)|\0{1,7}+(?!\0))*+" % _STRING,
    re.DOTALL,
)


class _Damaged(Exception):
    pass


class Objects:
    """The objects of a PDF, by their numbers."""

    def __init__(self, pdf: PdfDocument) -> None:
        pdf.save(copy := BytesIO(), flags=raw.FPDF_REMOVE_SECURITY)
        self._file = copy.getvalue()
        end = self._file[self._file.rfind(b"\r\nxref\r\n") :]
        self._offsets = dict(_offsets(end))
        self.catalog = self._value(end, b"Root")
        self._pages = list(self._leaves(_references(self.catalog, b"Pages"), set()))
        self._sound: set[int] = set()

    def is_damaged(self, page_number: int, *, with_pictures: bool) -> bool:
        """Say whether something that a page draws is absent, cut short or overwritten."""
        if page_number > len(self._pages):
            return False
        page = self._pages[page_number - 1]
        try:
            self._check(self._contents(page), page, with_pictures)
        except (_Damaged, ValueError, zlib.error):
            return True
        return False

    def _check(self, content: bytes, owner: bytes, with_pictures: bool) -> None:
        if not _is_well_formed(content):
            raise _Damaged
        names = set(_DRAWS_OBJECT.findall(content)) if b"Do" in content else set()
        objects = self._value(self._value(owner, b"Resources"), b"XObject") if names else b""
        for name in names:
            for number in set(_references(objects, name)) - self._sound:
                self._check_object(number, with_pictures)

    def _check_object(self, number: int, with_pictures: bool) -> None:
        head = self._head(number)
        self._sound.add(number)  # Before the check, since a form may draw itself.
        try:
            if b"/Subtype/Form" in head:
                self._check(self._stream(number), head, with_pictures)
            elif with_pictures:
                self._stream(number)
        except BaseException:
            self._sound.discard(number)
            raise

    def _contents(self, page: bytes) -> bytes:
        return b"\n".join(map(self._stream, self._listed(page, b"Contents")))

    def _leaves(self, numbers: list[int], seen: set[int]) -> Iterator[bytes]:
        for number in numbers:
            head = self._head(number)
            if b"/Kids" not in head:
                yield head
            elif number not in seen:
                seen.add(number)
                yield from self._leaves(self._listed(head, b"Kids"), seen)

    def _listed(self, head: bytes, key: bytes) -> list[int]:
        """Return the objects that a key refers to, also through an array that is an object."""
        numbers = _references(head, key)
        if len(numbers) == 1 and (array := self._head(numbers[0])).startswith(b"["):
            return list(map(int, _REFERENCE.findall(array)))
        return numbers

    def _value(self, head: bytes, key: bytes) -> bytes:
        """Return the dictionary that a key refers to, or else all that follows the key."""
        numbers = _references(head, key)
        return self._head(numbers[0]) if numbers else head.partition(b"/" + key)[2]

    def _find(self, number: int) -> re.Match[bytes] | None:
        return _HEAD.match(self._file, self._offsets.get(number, 0))

    def _head(self, number: int) -> bytes:
        found = self._find(number)
        return found[1] if found else b""

    def _stream(self, number: int) -> bytes:
        """Return a stream's data, or nothing if it is in a form that cannot be checked."""
        found = self._find(number)
        if not (found and found[2]):
            raise _Damaged
        data = self._file[found.end() : self._file.find(b"\r\nendstream\r\nendobj", found.end())]
        for name in _FILTER.findall(found[1]):
            data = _decoded(data, name)
        return b"" if b"/Predictor" in found[1] else data


def _offsets(xref: bytes) -> Iterator[tuple[int, int]]:
    for first, entries in _XREF_SECTION.findall(xref):
        for number, at in enumerate(range(0, len(entries), _XREF_ENTRY_BYTES), int(first)):
            yield number, int(entries[at : at + 10])


def _references(head: bytes, key: bytes) -> list[int]:
    """Return the numbers in `/Key 4 0 R` or `/Key[4 0 R 5 0 R]`."""
    found = re.search(rb"/%b( \d+ \d+ R|\[[^\]]*)" % re.escape(key), head)
    return list(map(int, _REFERENCE.findall(found[1]))) if found else []


def _decoded(data: bytes, filter_name: bytes) -> bytes:
    if not data.strip():
        return b""
    if filter_name == b"ASCII85Decode":
        return a85decode(data.partition(b"~")[0])
    if filter_name == b"FlateDecode":
        return _inflated(data)
    if filter_name == b"DCTDecode" and _END_OF_JPEG not in data:
        raise _Damaged
    return b""


def _inflated(data: bytes) -> bytes:
    """Raise an error if the data is cut short or its checksum is wrong. It may have none."""
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    plain = inflater.decompress(data[2:])
    if not (inflater.eof or data.rstrip(b"\r\n").endswith(_FLUSHED)):
        raise _Damaged
    checksum = inflater.unused_data[:4]
    if len(checksum) == 4 and checksum != zlib.adler32(plain).to_bytes(4):
        raise _Damaged
    return plain


def _is_well_formed(content: bytes) -> bool:
    """Zeros after a finished drawing are a writer's padding. Elsewhere they have replaced text."""
    unpadded = content.rstrip(b"\0 \r\n")
    if unpadded.endswith((b"Q", b"ET", b"Do", b"EMC")):
        content = unpadded
    return _CONTENT.fullmatch(_INLINE_IMAGE.sub(b"", content)) is not None
