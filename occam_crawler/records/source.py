"""A page as the source of records: its whole tree, what it declares, and its labelled values."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice, takewhile

from turbohtml import Document, Element, Node, Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.dates import PageDates
from occam_crawler.page.declared import Declared
from occam_crawler.records.values import Conventions, clean

_NO_TEXT = "script, style, template"
_BREAKS = ", ".join((*BLOCK_TAGS, "br"))
_AROUND_A_LABEL = " :：#-–*\u200e\u200f〈〉()[]"
_LONGEST_LABEL = 50
_BOLD = ("b", "strong", "label", "dt", "th")


class Source:
    def __init__(self, document: Document, url: str) -> None:
        self.document, self.url = document, url
        self.declared = Declared(document)
        self.body = document.select_one("body") or Element("body")
        self.language = (document.root and document.root.attr("lang")) or ""
        self.values = Conventions(
            document.base_url(url),
            self.language,
            PageDates(document, self.language),
            partial(text_of, self.body),  # A cycle would keep the tree until the next collection.
        )

    @cached_property
    def labels(self) -> "Labels":
        return Labels(self.body)


class Labels:
    """The short texts of a page or of a part of it, each of which may label a value."""

    def __init__(self, root: Element, texts: Sequence[Text] = ()) -> None:
        self._root = root
        self.by_name: dict[str, list[tuple[Text, str]]] = defaultdict(list)
        """Each label's node, with the rest of that node's text."""
        for node in texts or texts_in(root):
            name, _, rest = node.data.strip().replace("：", ":", 1).partition(":")
            if len(name) <= 2 * _LONGEST_LABEL and not rest.startswith("//"):
                self.by_name[label_key(name)].append((node, rest))

    def beside(self, label: str) -> Iterator[tuple[Text, list[str]]]:
        """Yield each place that has a label, with the pieces of its value."""
        for node, rest in self.by_name.get(label_key(label), ()):
            if pieces := [clean(rest)] if rest.strip() else self._below(node) or self._after(node):
                yield node, pieces

    def _below(self, label: Text) -> list[str]:
        """Return the cell under a column's header."""
        cell = parent_of(label).closest("th")
        row = cell and parent_of(cell)
        if not (cell and row and (table := row.closest("table"))) or row.select_one("td"):
            return []
        headers, below = row.select("th"), table.select_one("tr:has(td)")
        cells = below.select(":scope > *") if below else []
        return [text_of(cells[headers.index(cell)])] if len(cells) == len(headers) > 1 else []

    def _after(self, label: Text) -> list[str]:
        following = (n for n in islice(label.following, 60) if type(n) is Text and _says_much(n))
        if (node := next(following, None)) is None or self._root not in node.ancestors:
            return []
        around = set(label.ancestors)
        start: Node = node
        while start.parent is not None and start.parent not in around:
            start = start.parent
        if isinstance(start, Element) and _is_another_row(start, label, node):
            return []
        is_block = isinstance(start, Element) and start.tag in BLOCK_TAGS
        line = [start, *(() if is_block else takewhile(_goes_on, start.next_siblings))]
        if isinstance(start, Element) and len(items := start.select("li, a")) > 1:
            return [text_of(start), *map(text_of, items)]
        whole = "".join(n.data if type(n) is Text else text_of(n) for n in line)
        links = [text_of(n) for n in line if isinstance(n, Element) and n.tag == "a"]
        return [clean(whole).lstrip(":： \u200e\u200f"), *(links if len(links) > 1 else ())]


def label_key(text: str) -> str:
    return " ".join(text.split()).strip(_AROUND_A_LABEL).rstrip(".").casefold()


def texts_in(root: Element) -> list[Text]:
    """Return the nodes of text that a page may show."""
    texts = [node for node in root.descendants if type(node) is Text and node.data.strip()]
    unseen = {node for script in root.select(_NO_TEXT) for node in script}
    return [node for node in texts if node not in unseen] if unseen else texts


def text_of(node: Node) -> str:
    """Return a node's text in one line. Blocks stay apart, and inline elements do not."""
    if not isinstance(node, Element):
        return clean(node.data if type(node) is Text else "")
    if node.select_one(f"{_BREAKS}, {_NO_TEXT}"):
        node = copy.copy(node).remove(_NO_TEXT)
        for block in node.select(_BREAKS):
            block.insert_before(Text(" "))
            block.insert_after(Text(" "))
    return clean(node.text)


def parent_of(node: Node) -> Element:
    return parent if isinstance(parent := node.parent, Element) else Element("div")


def _says_much(node: Text) -> bool:
    is_shown = parent_of(node).tag not in ("script", "style")
    return is_shown and bool(node.data.strip().strip(f"{_AROUND_A_LABEL}\xa0"))


def _is_another_row(start: Element, label: Text, value: Text) -> bool:
    """Say whether a label has no value, so that the next text is the next label."""
    if start.tag == "dt" or value.data.strip().endswith((":", "：")):
        return True
    return start.tag in ("tr", "li") and parent_of(label).closest(start.tag) is not None


def _goes_on(node: Node) -> bool:
    if not isinstance(node, Element):
        return True
    is_label = node.tag in _BOLD or node.text.strip().endswith(":")
    return not (is_label or node.tag == "br" or node.tag in BLOCK_TAGS)
