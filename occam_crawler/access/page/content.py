"""What a reader would see of a page, and which of it is the page's own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from turbohtml import Element, Node

from occam_crawler.access.page.pieces import pieces
from occam_crawler.access.words import count_words

_CONTROLS = "select, button, textarea, label"
_PICTURES = "img[src], img[data-src], img[srcset], video, audio"


@dataclass(frozen=True)
class Content:
    root: Element
    """The main content, pruned of furniture."""
    furniture: Sequence[Element]
    headings: Sequence[str]
    """The page's top headings, also those in a banner."""

    @cached_property
    def text(self) -> str:
        return text_of(self.root)

    @cached_property
    def words(self) -> int:
        return sum(count_words(text_of(piece.root)) for piece in pieces(self.root))

    @cached_property
    def link_words(self) -> int:
        return min(self.words, words_in(self.root.select("a[href]")))

    @cached_property
    def prose_words(self) -> int:
        """The words that are neither links nor the labels of controls."""
        return max(0, self.words - self.link_words - words_in(self.root.select(_CONTROLS)))

    @cached_property
    def heading_words(self) -> int:
        return words_in(self.root.select("h1, h2, h3"))

    @cached_property
    def furniture_text(self) -> str:
        return " ".join(map(text_of, self.furniture))

    @property
    def tag(self) -> str:
        """The name of the element that holds the content."""
        return self.root.tag

    @property
    def has_picture(self) -> bool:
        return self.has(_PICTURES)

    def paragraphs(self, words: int) -> int:
        """Count the paragraphs that have at least so many words."""
        return sum(count_words(text_of(p)) >= words for p in self.root.select("p"))

    def lines(self) -> Iterator[str]:
        """Yield the runs of text that are not links."""
        links = {link.text.strip() for link in self.root.select("a[href]")}
        return (line for line in self.root.stripped_strings if line not in links)

    def has(self, selector: str) -> bool:
        return self.root.select_one(selector) is not None

    def furniture_has(self, selector: str) -> bool:
        return any(part.select_one(selector) for part in self.furniture)

    def count(self, selector: str) -> int:
        return len(self.root.select(selector))

    def texts(self, selector: str) -> Iterator[str]:
        return map(text_of, self.root.select(selector))

    def attributes(self, selector: str, *names: str) -> list[str | None]:
        """Return, for each element that matches, the first of some attributes that it has."""
        *preferred, last = names
        return [
            next(filter(None, map(element.attr, preferred)), element.attr(last))
            for element in self.root.select(selector)
        ]

    def has_empty(self, selector: str) -> bool:
        """Say whether an element that matches is all but empty, with no picture or link."""
        return any(
            _is_all_but_empty(element) and not element.select_one("img, a")
            for element in self.root.select(selector)
        )

    def ids_of_empty(self, selector: str) -> list[str]:
        """Return the ids of the elements that match, and have all but no text."""
        return [e.attr("id") or "" for e in self.root.select(selector) if _is_all_but_empty(e)]


def text_of(node: Node) -> str:
    return " ".join(node.strings)


def strings_at(node: Node, xpath: str) -> list[str]:
    """Return the values of the attributes that an XPath selects."""
    return cast("list[str]", node.xpath(xpath))


def _is_all_but_empty(element: Element) -> bool:
    return len(element.text.split(None, 2)) < 3


def words_in(elements: Iterable[Element]) -> int:
    return count_words(" ".join(element.text for element in elements))
