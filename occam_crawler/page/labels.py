"""The values that a page labels, as in "Brand: Acme" or under a column's header."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.texts import clean, line_of, parent_of, texts_in

_AROUND_A_LABEL = " :：#-–*\u200e\u200f〈〉()[]"
_LONGEST_LABEL = 50
_BOLD = ("b", "strong", "label", "dt", "th")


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
            has_value = rest.strip().strip("\u200e\u200f")
            if pieces := [clean(rest)] if has_value else self._below(node) or self._after(node):
                yield node, pieces

    def _below(self, label: Text) -> list[str]:
        """Return the cell under a column's header."""
        cell = parent_of(label).closest("th")
        if cell is None:
            return []
        row = parent_of(cell)
        table = row.closest("table")
        if table is None or row.select_one("td"):
            return []
        headers, below = row.select("th"), table.select_one("tr:has(td)")
        cells = below.select(":scope > *") if below else []
        return [line_of(cells[headers.index(cell)])] if len(cells) == len(headers) > 1 else []

    def _after(self, label: Text) -> list[str]:
        """Return the value that follows a label, and then its items if it is a list."""
        following = (n for n in islice(label.following, 60) if type(n) is Text and _says_much(n))
        text = next(following, None)
        if text is None or self._root not in text.ancestors:
            return []
        start = _outermost_without(text, label)
        if isinstance(start, Element):
            if _is_another_row(start, label, text):
                return []
            items = start.select("li, a")
            if len(items) > 1:
                return [line_of(start), *map(line_of, items)]
        return _rest_of_line(start)


def label_key(text: str) -> str:
    return " ".join(text.split()).strip(_AROUND_A_LABEL).rstrip(".").casefold()


def _outermost_without(node: Node, other: Node) -> Node:
    """Return the largest part of the tree that holds one node and not the other."""
    shared = set(other.ancestors)
    while node.parent is not None and node.parent not in shared:
        node = node.parent
    return node


def _rest_of_line(start: Node) -> list[str]:
    """Return the text up to the next label or line break, and then its links if it has several."""
    line = [start]
    if not (isinstance(start, Element) and start.tag in BLOCK_TAGS):
        line += takewhile(_goes_on, start.next_siblings)
    whole = "".join(n.data if type(n) is Text else line_of(n) for n in line)
    value = clean(whole).lstrip(":： \u200e\u200f")
    links = [line_of(n) for n in line if isinstance(n, Element) and n.tag == "a"]
    return [value, *links] if len(links) > 1 else [value]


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
