"""The main content as Markdown."""

import copy
import re
import unicodedata

from turbohtml import Element, Markdown, Text

from occam_crawler.markdown.code_blocks import tidy_code
from occam_crawler.markdown.inline import STRESS_MARKS, write_formula, write_script, write_stress
from occam_crawler.markdown.links import tidy_links, unmask_addresses
from occam_crawler.markdown.plain_html import plain_html
from occam_crawler.markdown.tables import CELL_BREAK, tidy_tables
from occam_crawler.markdown.typography import tidy_typography
from occam_crawler.page.fields import write_variants
from occam_crawler.page.large_trees import split_if_bulky
from occam_crawler.page.maths import TEX
from occam_crawler.page.words import printable

_CLUTTER = (
    "a:is(.headerlink, .hash-link, .anchorjs-link), "
    "button:is([class*=copy i], [id*=copy i], [title*=copy i], [aria-label*=copy i], pre *), "
    "select, textarea, .copybutton, .copybtn,  img[width='1'][height='1']"
)
_RULE = re.compile(r"^\|( -+ \|)+\n", re.MULTILINE)
_BREAKS = re.compile(rf"(\| )? *{CELL_BREAK}[ {CELL_BREAK}]*(\|)?")
_REFERENCE = re.compile(r"&#(\d{4,5});")
_ESCAPED_POINT = re.compile(r"\\\.[0-9]+")
_RAW_STRESS = re.compile(r"</(?:em|strong|del|s|b|i)>")
# Each branch starts with a plain character, which lets the search skip to it.
_GAP_OR_CODE = re.compile(r"```(`*)[^`\n]*\n.*?```\1(?=\n)|\n\n\n+", re.DOTALL)

_TABLES = Markdown.Tables(cell_blocks="text")
_WRITERS = {"sup": write_script, "sub": write_script, TEX: write_formula}
_OPTIONS = Markdown(tables=_TABLES, converters=_WRITERS)
_WITH_OWN_STRESS = Markdown(
    tables=_TABLES, converters=_WRITERS | dict.fromkeys(STRESS_MARKS, write_stress)
)


def to_markdown(root: Element, base_url: str, *, may_change: bool = False) -> str:
    """Render headings, lists, tables, code, formulas and links, with every link absolute."""
    parts = []
    for subtree, repeats_first_row in split_if_bulky(root):
        text = _render(subtree if may_change else copy.copy(subtree), base_url)
        if repeats_first_row:
            parts += ["\n", _RULE.split(text, maxsplit=1)[-1]]
        elif text:
            parts += ["\n\n", text]
    return "".join((*parts[1:], "\n"))


def to_html(root: Element, base_url: str) -> str:
    """Return the content that `to_markdown` gives, as HTML."""
    root = copy.copy(root)
    _tidy(root, base_url)
    return plain_html(root)


def _tidy(root: Element, base_url: str) -> None:
    write_variants(root)
    root.remove(_CLUTTER)
    unmask_addresses(root)
    tidy_code(root)
    _plain_spaces(root)
    tidy_typography(root)
    tidy_tables(root)
    tidy_links(root)
    for control in root.select("button, label, [role=tab]"):  # Styles keep them apart.
        control.insert_after(Text(" "))
    root.resolve_links(base_url)


def _render(root: Element, base_url: str) -> str:
    _tidy(root, base_url)
    text = root.to_markdown(_OPTIONS)
    if _RAW_STRESS.search(text):  # The renderer falls back on HTML wherever it is unsure of a mark.
        text = root.to_markdown(_WITH_OWN_STRESS)
    text = printable(text)
    if "&#" in text:
        text = _with_spaces_as_such(text, root.text)
    if _ESCAPED_POINT.search(text):
        text = _with_plain_decimals(text, root.text)
    if "\n\n\n" in text:
        text = _GAP_OR_CODE.sub(lambda found: "\n\n" if found[1] is None else found[0], text)
    return "\n".join(map(_with_breaks, text.split("\n"))) if CELL_BREAK in text else text


def _with_spaces_as_such(markdown: str, source: str) -> str:
    """Undo the renderer's `&#8201;` for a thin or wide space in a heading or at a line's end.

    A page that itself shows such a reference, as in a code sample, keeps it.
    """
    for number in set(_REFERENCE.findall(markdown)):
        reference, character = f"&#{number};", chr(int(number))
        if unicodedata.category(character) == "Zs" and reference not in source:
            markdown = markdown.replace(reference, character)
    return markdown


def _with_plain_decimals(markdown: str, source: str) -> str:
    """Undo the renderer's escape in 19.99 at the start of a line, which makes no list."""
    return _ESCAPED_POINT.sub(
        lambda found: found[0] if found[0] in source else found[0][1:], markdown
    )


def _with_breaks(line: str) -> str:
    return _BREAKS.sub(_cell_break, line) if CELL_BREAK in line else line


def _cell_break(found: re.Match[str]) -> str:
    """Write a break between a cell's paragraphs as <br>, and drop one at either end of the cell."""
    opening, closing = found[1] or "", " |" if found[2] else ""
    return opening + closing or "<br>"


def _plain_spaces(root: Element) -> None:
    if "\xa0" in root.text:
        for parent in root.xpath_iter("descendant::text()[contains(., '\xa0')]/.."):
            assert isinstance(parent, Element)
            for node in parent:
                if isinstance(node, Text):
                    node.data = node.data.replace("\xa0", " ")
