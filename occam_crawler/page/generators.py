"""The markup of documentation generators and wikis, rewritten as the HTML that it stands for.

A new generator is a row of `_GENERATORS`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from turbohtml import Document, Element, Text

from occam_crawler.page.declared import Declared
from occam_crawler.page.inventory import Inventory

_JAVADOC_COLUMNS = {"two": 2, "three": 3, "four": 4}
_DOCUSAURUS_BLOG_CLUTTER = ".avatar__photo, .theme-edit-this-page, .pagination-nav"


class Generator(NamedTuple):
    """A program that makes pages. It is known by its `name`, its `files` or its `signature`."""

    content: str
    """Where it puts a page's own content. If nothing matches, that is found as on any page."""
    clutter: str = ""
    rewrite: Callable[[Element], None] | None = None
    page_type: str = "documentation"
    name: str = ""
    """A pattern for the start of what its pages declare as their generator."""
    files: tuple[str, ...] = ()
    """Selectors for the style sheets and scripts that only its pages load. Each names a tag."""
    signature: str = ""
    """A selector, with a class or an id, that matches on its pages and on no others."""


def generator_of(document: Document, declared: Declared) -> Generator | None:
    """Return the generator that a page names, or else the one whose files it loads."""
    for name in declared.generators:
        for generator in _GENERATORS:
            if generator.name and re.match(generator.name, name):
                return generator
    return next((each for each in _GENERATORS if any(map(document.select_one, each.files))), None)


def rewrite_generated(
    document: Document, body: Element, known: Generator | None, inventory: Inventory
) -> tuple[list[Element], str | None]:
    """Return the elements that hold the content and the page's type, if it has a generator.

    `known` is what `generator_of` gave. Without one, a signature in what is seen may tell.
    """
    generator = known or _by_signature(document, inventory)
    if generator is None:
        return [], None
    if generator.clutter:
        body.remove(generator.clutter)
    if generator.rewrite:
        generator.rewrite(body)
    return body.select(generator.content), generator.page_type


def _by_signature(document: Document, inventory: Inventory) -> Generator | None:
    """Return the generator whose signature comes first in the document."""
    found = next(iter(inventory.select(document, _ANY_SIGNATURE)), None)
    if found is None:
        return None
    return next(each for each in _GENERATORS if each.signature and found.matches(each.signature))


def _doxygen(body: Element) -> None:
    _retag(body, ".headertitle > .title", "h1")
    _retag(body, "h2.memtitle", "h3")
    for listing in body.select("div.fragment:has(> .line)"):
        lines = [line.remove(".lineno").text for line in listing.select("div.line")]
        if all(line.startswith("\xa0") for line in lines):  # It follows each line's number.
            lines = [line[1:] for line in lines]
        listing.replace_with(_code("\n".join(line.rstrip() for line in lines)))
    for signature in body.select(".memproto"):
        parts = signature.select(".memtemplate, table.memname td, .mlabel")
        signature.replace_with(_code(_spaced(" ".join(part.text for part in parts))))
    for members in body.select("table.memberdecls"):
        members.replace_with(*_doxygen_members(members))


def _doxygen_members(table: Element) -> list[Element]:
    """Merge each Doxygen member's row with the next one, which holds its summary."""
    items, blocks = Element("ul"), []
    for row in table.select("tr"):
        kind = row.attr("class") or ""
        if heading := row.select_one("h2, .groupHeader"):
            items = Element("ul")
            blocks += [Element("h2", children=list(heading)), items]
        elif row.text.strip():
            if not (kind.startswith("memdesc") and len(items)):
                items.append(Element("li"))
            item = items[len(items) - 1]
            assert isinstance(item, Element)
            item.append(Text("— " if len(item) else ""))
            for cell in row.select(":scope > td"):
                item.extend([*cell, Text(" ")] if cell.text.strip() else [])
    return blocks or [items]


def _javadoc(body: Element) -> None:
    for name, width in _JAVADOC_COLUMNS.items():
        for grid in body.select(f"div.{name}-column-summary"):
            cells = grid.select(":scope > div")
            _as_table(grid, (cells[n : n + width] for n in range(0, len(cells), width)))
    _retag(body, ".member-signature, .type-signature", "pre")
    sections = ":is(ul.summary-list, ul.details-list, ul.member-list)"
    _retag(body, f"{sections} > li, {sections}", "div")


def _rustdoc(body: Element) -> None:
    for grid in body.select("div.item-table:has(> .item-row)"):
        rows = [row.select(":scope > div") for row in grid.select(":scope > .item-row")]
        header = [Element("th", children=[Text(name)]) for name in ("Item", "Summary")]
        _as_table(grid, [header, *rows])
    for label in body.select("span.stab, :is(h3, h4) span.where"):
        label.insert_before(Text(" "))


def _swagger_ui(body: Element) -> None:
    for operation in body.select(".opblock-summary"):
        parts = ".opblock-summary-method, [class^=opblock-summary-path]:not([class*=wrapper])"
        line = " ".join(part.text.replace("\u200b", "") for part in operation.select(parts))
        summary = (Text(part.text) for part in operation.select(".opblock-summary-description"))
        operation.replace_with(
            Element("h4", children=[Element("code", children=[Text(line)])]),
            Element("p", children=list(summary)),
        )
    for label in body.select(".title small, .opblock-tag small"):
        label.insert_before(Text(" "))


def _sphinx(body: Element) -> None:
    for signature in body.select("dt.sig, dt:has(> .descname)"):
        line = " ".join(signature.text.split())
        signature.clear()
        signature.append(Element("code", children=[Text(line)]))


def _docbook(body: Element) -> None:
    _retag(body, "table.simplelist tr", "li")
    _retag(body, "table.simplelist :is(td, tbody)", "span")
    _retag(body, "table.simplelist", "ul")


def _haddock(body: Element) -> None:
    _retag(body, "#module-header > p.caption", "h1")
    _retag(body, "#interface h1", "h2")
    for signature in body.select("p.src"):
        signature.replace_with(_code(" ".join(signature.text.split())))


def _redoc(body: Element) -> None:
    for verb in body.select("button > span.http-verb"):
        if isinstance(button := verb.parent, Element):
            line = " ".join(button.stripped_strings)
            button.replace_with(Element("p", children=[Element("code", children=[Text(line)])]))


def _texinfo(body: Element) -> None:
    for category in body.select("dt > span.category"):
        if category.text.strip() == ":":  # The definition names no category.
            category.extract()
    body.wrap_children(Element("div"))


def _asciidoc(body: Element) -> None:
    for notes in body.select("#footnotes"):
        if not notes.text.strip():  # A script would gather the notes below its rule.
            notes.extract()


def _retag(body: Element, selector: str, tag: str) -> None:
    for element in body.select(selector):
        element.tag = tag


def _as_table(grid: Element, rows: Iterable[Sequence[Element]]) -> None:
    table = Element("tbody")
    for number, cells in enumerate(rows):
        row = [Element("td" if number else "th", children=list(cell)) for cell in cells]
        table.append(Element("tr", children=row))
    grid.replace_with(Element("table", children=[table]))


def _code(text: str) -> Element:
    return Element("pre", children=[Text(text)])


def _spaced(signature: str) -> str:
    return " ".join(signature.split()).replace(" ( ", "(").replace(" )", ")").replace(" ,", ",")


_GENERATORS = (
    Generator(
        name="Doxygen",
        files=("link[href$='doxygen.css']",),
        content=".headertitle, div.contents",
        clutter=".ttc, .permalink, .levels, .icona, .arrow, .dynheader img, .inherit_header img",
        rewrite=_doxygen,
    ),
    Generator(name="javadoc", content="main", clutter=".table-tabs", rewrite=_javadoc),
    Generator(
        name="rustdoc$",
        content="#main-content, section#main",
        clutter=".out-of-band, .sub-heading, .rightside, .srclink, a.src, .test-arrow, "
        "summary.hideme, .notable-traits, .tooltip, .line-numbers, .src-line-numbers, "
        "rustdoc-toolbar, button",
        rewrite=_rustdoc,
    ),
    Generator(
        signature="div.swagger-ui",
        content="div.swagger-ui",
        clutter=".topbar, .scheme-container, .try-out, .expand-operation, .authorization__btn",
        rewrite=_swagger_ui,
    ),
    Generator(
        name="DocBook",
        content="body > div:not(.navheader, .navfooter)[class]:has(> .titlepage, > .refnamediv)",
        rewrite=_docbook,
    ),
    Generator(
        files=(
            "head script[src*='documentation_options.js']",
            "link[href*='_static/pygments.css']",
        ),
        content="div.body[role=main], [itemprop=articleBody], article[role=main], "
        "article.bd-article",
        clutter=".viewcode-link, dt > .headerlink",
        rewrite=_sphinx,
    ),
    Generator(
        name="mkdocs",
        signature="#mkdocs-search-query",
        content="article.md-content__inner, div[role=main]",
        clutter=".md-content__button",
    ),
    Generator(
        name="makeinfo$|texi2any$|texi2html",
        content="body > div",
        clutter="div.header, .nav-panel, a.copiable-anchor, a.copiable-link, "
        ":is(div.header, .nav-panel) + hr, hr:has(+ :is(div.header, .nav-panel))",
        rewrite=_texinfo,
    ),
    Generator(
        files=("head script[src$='haddock-bundle.min.js']", "head script[src$='haddock-util.js']"),
        content="#content",
        clutter="a.link, a.selflink, #synopsis",
        rewrite=_haddock,
    ),
    Generator(name="VitePress", content="main .vp-doc"),
    Generator(
        name="(?i)AsciiDoc",
        content="body:has(> #content) > :is(#header, #content, #footnotes)",
        clutter="#toc",
        rewrite=_asciidoc,
    ),
    Generator(
        signature="#mdbook-content, div.page-wrapper > div.page > #menu-bar",
        content=".content > main",
    ),
    Generator(
        signature="html.plugin-docs.docs-doc-page",
        content="main:has(.theme-doc-markdown) .theme-doc-version-banner, .theme-doc-markdown, "
        "main [class*=generatedIndexPage] > :is(header, article)",
    ),
    Generator(
        signature="html.plugin-blog.blog-post-page",
        content="main > article",
        clutter=_DOCUSAURUS_BLOG_CLUTTER,
        page_type="article",
    ),
    Generator(
        signature="html.plugin-blog",
        content="main",
        clutter=_DOCUSAURUS_BLOG_CLUTTER,
        page_type="listing",
    ),
    Generator(signature="div.redoc-wrap", content=".api-content", rewrite=_redoc),
    Generator(
        name="DokuWiki", content="div.page", clutter="#dw__toc, .secedit", page_type="article"
    ),
    Generator(
        name="MediaWiki",
        content="#firstHeading, #mw-content-text",
        clutter=".mw-editsection, #toc, .printfooter, .navbox, .mw-cite-backlink",
        page_type="article",
    ),
)
_ANY_SIGNATURE = ", ".join(each.signature for each in _GENERATORS if each.signature)
