"""The ZIP archive of XML parts that most of these formats are."""

import posixpath
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from occam_crawler.documents.conversion import NoText
from occam_crawler.verdict.reasons import Reason

MAX_UNZIPPED_BYTES = 256 * 2**20
DAMAGE = (KeyError, EOFError, BadZipFile, zlib.error, etree.XMLSyntaxError)
"""What reading a part raises if that is absent or cut short."""

Node = Any


class Archive:
    def __init__(self, body: bytes) -> None:
        self._body, self._zip = body, ZipFile(BytesIO(body))
        self._mended: dict[str, bytes] = {}
        self.names = self._zip.namelist()
        if (size := sum(part.file_size for part in self._zip.infolist())) > MAX_UNZIPPED_BYTES:
            raise NoText(Reason.DOCUMENT_TOO_LARGE, f"{size:,} bytes once unzipped")

    def read(self, name: str) -> bytes:
        return self._mended.get(name) or self._zip.read(name)

    def tree(self, name: str) -> Node:
        return etree.fromstring(self.read(name), etree.XMLParser(resolve_entities=False))

    def find(self, name: str, tag: str) -> list[Node]:
        """Return the elements of a name, in any namespace, from a part that may be absent."""
        try:
            return list(self.tree(name).iter(f"{{*}}{tag}"))
        except DAMAGE:
            return []

    def stream(self, name: str, *tags: str) -> Iterator[Node]:
        """Yield the elements of some names from a part that may be too large for a tree."""
        wanted = [f"{{*}}{tag}" for tag in tags]
        for _, node in etree.iterparse(
            BytesIO(self.read(name)), tag=wanted, resolve_entities=False
        ):
            yield node
            node.clear()

    def targets(self, name: str) -> dict[str, str]:
        """Return what a part refers to by id: other parts' names, and URLs."""
        folder, _, own = name.rpartition("/")
        return {
            node.get("Id"): node.get("Target", "")
            if node.get("TargetMode") == "External"
            else beside(name, node.get("Target", ""))
            for node in self.find(f"{folder}/_rels/{own}.rels", "Relationship")
        }

    def mend(self, name: str, edit: Callable[[Node], object]) -> Node | None:
        """Edit a part's tree, and return it. Return None if the part is damaged."""
        try:
            tree = self.tree(name)
        except DAMAGE:
            return None
        edit(tree)
        self.replace(name, etree.tostring(tree, encoding="utf-8"))
        return tree

    def replace(self, name: str, data: bytes) -> None:
        self._mended[name] = data

    def mended(self) -> bytes:
        if not self._mended:
            return self._body
        with ZipFile(file := BytesIO(), "w") as new:
            for name in dict.fromkeys(self.names):
                try:
                    new.writestr(name, self.read(name))
                except DAMAGE:
                    continue
        return file.getvalue()


def beside(name: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", name, "..", unquote(target))).lstrip("/")


def local(node: Node) -> str:
    return str(node.tag).rpartition("}")[2]


def attribute(node: Node | None, name: str) -> str | None:
    """Return an attribute that has a namespace, whichever that is."""
    pairs = node.items() if node is not None else ()
    return next((value for key, value in pairs if key.endswith(f"}}{name}")), None)


def drop(node: Node) -> None:
    """Empty an element, and keep the text that follows it."""
    node.clear(keep_tail=True)
