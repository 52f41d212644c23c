"""Queries on the visible content of a page."""

import copy
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import cast
from urllib.parse import unquote

from turbohtml import Element, Node

from occam_crawler.page.inventory import Inventory
from occam_crawler.page.large_trees import is_bulky, split_if_bulky
from occam_crawler.page.words import count_words

_CONTROLS = "select, button, textarea, label"
_PICTURES = "img[src], img[data-src], img[srcset], video, audio"
_PICTURES_WITH_ADDRESS = (
    "img[src]:not([src^='data:'], [src=''], [width='1']), img[data-src], img[srcset], "
    "img[alt]:not([alt='']), :is(video, audio, source)[src]"
)
_LINE = "p, div, li, h1, h2, h3, h4, h5, section, td, pre"
_SHOWN = "img, video, audio, input, select, textarea, button, hr"
_SHORT_LEAVES = ".//*[text()[string-length() < 200][normalize-space()]][string-length() < 200]"
_FILE_NAME = re.compile(r"[^/@:]*(\.\w{1,8}|/)")
_NO_PLACEHOLDER = "pre, code, a, button, h1, h2, h3, h4, h5, h6, th, dt, option, label"
MENUS = "nav, [role=navigation], [role=search], footer, dialog"
"""What is taken out of a margin."""
OWN_CONTENT = "article, main, [role=main]"
_OPERATED = "a[href]:not([href^='tel:'], [href^='mailto:']), button, label, select"
_FEW_LINKS = 0.3
HOLE, ROOT_HOLE, _PART = "occam-margin", "occam-root", "data-occam-part"
MARKED = f"[{_PART}]"
WARNINGS = frozenset(
    {"warning", "caution", "danger", "hazard", "recall", "allergen", "allergens", "allergy"}
)
"""The words by which a class or an id names a warning."""
WARNING = ", ".join(f"[class*={word} i], [id*={word} i]" for word in sorted(WARNINGS))


@dataclass(frozen=True)
class Content:
    root: Element
    """The main content, pruned of boilerplate."""
    boilerplate: Sequence[Element]
    headings: Sequence[str]
    """The page's top headings, also those in a banner."""
    inventory: Inventory
    is_exact: bool = False
    """The user or the page's generator has said where the content is."""
    is_selected: bool = False
    """It was the user, with a selector."""
    margins: Sequence[Element] = ()
    """The boilerplate that can hold content, such as a sidebar. Each has left a HOLE."""
    outside: Element | None = None
    """The rest of the body, if the root was taken out of it."""
    generated_as: str | None = None
    """The type of page that its generator makes, if that is a known one."""
    set_aside: Sequence[Element] = ()
    """The main content's menus and dialogs, and later stories. A refresh compares their text."""
    has_consent_dialog: bool = False

    def with_margins(self) -> Element:
        """Return a copy of the root amid its margins. MARKED selects each of them in it."""
        tree = copy.copy(self.root)
        tree.attrs[_PART] = "root"
        if self.outside is not None:
            if tree.tag not in ("main", "article", "section"):
                tree.tag = "div"  # An inline element could not be told from the text around it.
            root, tree = tree, copy.copy(self.outside)
            # A node is copied again when it moves to another tree, so move the smaller one.
            root.append(tree)
            tree.extract()
            for hole in tree.select(ROOT_HOLE):
                hole.replace_with(root)
        for hole in tree.select(HOLE):
            if (number := hole.attr(_PART) or "") in self._numbered_margins:
                hole.append(copy.copy(self._numbered_margins[number]).remove(MENUS))
                hole.tag = "div"
        return tree

    @cached_property
    def _numbered_margins(self) -> dict[str, Element]:
        return {str(number): margin for number, margin in enumerate(self.margins)}

    @cached_property
    def text(self) -> str:
        return text_of(self.root)

    @cached_property
    def words(self) -> int:
        if not is_bulky(self.root):
            return count_words(self.text)
        return sum(count_words(text_of(subtree.root)) for subtree in split_if_bulky(self.root))

    @cached_property
    def link_words(self) -> int:
        return min(self.words, words_in(self.root.select("a[href]")))

    @cached_property
    def prose_words(self) -> int:
        """The words that are neither links nor the labels of controls."""
        return max(0, self.words - self.link_words - words_in(self._controls))

    @cached_property
    def _controls(self) -> list[Element]:
        return self.root.select(_CONTROLS)

    @cached_property
    def heading_words(self) -> int:
        return words_in(self.root.select("h1, h2, h3"))

    @property
    def body_words(self) -> int:
        """The words outside the main headings."""
        return self.words - self.heading_words

    @cached_property
    def boilerplate_text(self) -> str:
        return " ".join(map(text_of, self.boilerplate))

    @property
    def tag(self) -> str:
        """The name of the element that holds the content."""
        return self.root.tag

    @property
    def is_marked_as_article(self) -> bool:
        return self.tag == "article" or self.has("article, time, [rel=author]")

    @property
    def has_picture(self) -> bool:
        return self.has(_PICTURES)

    @property
    def is_all_controls(self) -> bool:
        """Whether it has only what Markdown leaves out: fields, and unlabelled empty images."""
        fields = [each for each in self._controls if each.tag in ("select", "textarea")]
        if self.words > count_words(" ".join(map(text_of, fields))):
            return False
        return bool(fields or self.has(_PICTURES)) and not self.has(_PICTURES_WITH_ADDRESS)

    @property
    def is_list_of_files(self) -> bool:
        """Whether it is a directory listing, whose words are only file names."""
        links = self.root.select("a[href]")
        labels = ((link.text.strip(), unquote(link.attr("href") or "")) for link in links)
        own = ((name, href) for name, href in labels if "//" not in href)
        names = [name for name, href in own if f"/{href}".endswith(f"/{name}")]
        files = sum(bool(_FILE_NAME.fullmatch(name)) for name in names)
        return files >= 3 and 2 * files > len(links)

    def paragraphs(self, words: int) -> int:
        """Count the paragraphs that have at least so many words."""
        return sum(count_words(text_of(p)) >= words for p in self.root.select("p"))

    def names_of_empty(self, selector: str) -> list[str]:
        """Name the first of the elements that match and show nothing, as `#id`, `.class` or tag."""
        found = self.root.select(f":is({selector}):not(:has({_SHOWN}), pre *, form *)")
        return list(islice((_name(element) for element in found if not element.text.strip()), 40))

    def names_of_empty_menus(self) -> list[str]:
        menus = (
            part for part in self.boilerplate if part.matches("nav, [id*=nav i], [id*=menu i]")
        )
        return [_name(menu) for menu in menus if not (menu.text.strip() or menu.select_one("a"))]

    def names_around(self, line: re.Pattern[str]) -> Iterator[str]:
        """Name each element whose whole text is a line that matches."""
        for element in self.root.xpath_iter(_SHORT_LEAVES):
            assert isinstance(element, Element)
            if line.fullmatch(element.text.strip()) and not element.closest(_NO_PLACEHOLDER):
                yield _name(element.closest("[id]") or element)

    def lines(self, outside: str = "a[href]") -> Iterator[str]:
        """Yield the runs of text, less those that the elements of a selector have."""
        others = {line for each in self.root.select(outside) for line in each.stripped_strings}
        return (line for line in self.root.stripped_strings if line not in others)

    def tail(self, lines: int) -> list[str]:
        """Return the last lines, each the text of one block."""
        blocks = self.root.select(f":is({_LINE}):not(:has({_LINE}))")[-4 * lines :]
        texts = (" ".join(text_of(block).split()) for block in blocks)
        return list(filter(None, texts))[-lines:]

    def texts_anywhere(self, selector: str) -> Iterator[str]:
        """Like `texts`, but including the boilerplate."""
        selector = self.inventory.possible(selector)
        if not selector:
            return
        for part in (self.root, *self.boilerplate):
            yield from map(text_of, [part] if part.matches(selector) else part.select(selector))

    def has(self, selector: str) -> bool:
        return self.root.select_one(selector) is not None

    def boilerplate_has(self, selector: str) -> bool:
        return any(part.select_one(selector) for part in self.boilerplate)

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


def hole_for(number: int) -> Element:
    return Element(HOLE, {_PART: str(number)})


def is_root(marked: Element) -> bool:
    return marked.attr(_PART) == "root"


def text_of(node: Node) -> str:
    return " ".join(node.strings)


def unlinked_text(element: Element) -> str:
    return " ".join(text_of(copy.copy(element).remove(_OPERATED)).split())


def has_few_links(element: Element) -> bool:
    """Say whether an element has text, and little of it is in links or controls."""
    linked = sum(len("".join(each.text.split())) for each in element.select(_OPERATED))
    return linked < _FEW_LINKS * len("".join(element.text.split()))


def strings_at(node: Node, xpath: str) -> list[str]:
    """Return the values of the attributes that an XPath selects."""
    return cast("list[str]", node.xpath(xpath))


def select_each(node: Node, *selectors: str) -> list[Element]:
    """Select for each of some selectors in turn.

    Asked of a `Document`, a selector that names one tag is answered from an index, with no walk.
    The index is built again after each change to the tree.
    """
    return [element for selector in selectors for element in node.select(selector)]


def outermost(elements: Sequence[Element]) -> list[Element]:
    if len(elements) < 2:
        return list(elements)
    given = set(elements)
    return [element for element in elements if given.isdisjoint(element.ancestors)]


def _name(element: Element) -> str:
    if element_id := element.attr("id"):
        return f"#{element_id}"
    classes = (element.attr("class") or "").split()
    return f".{classes[0]}" if classes and element.tag not in ("table", "tbody") else element.tag


def _is_all_but_empty(element: Element) -> bool:
    return len(element.text.split(None, 2)) < 3


def words_in(elements: Iterable[Element]) -> int:
    return count_words(" ".join([element.text for element in elements]))
