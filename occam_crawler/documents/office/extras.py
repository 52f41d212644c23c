"""Noticing what an office file has beside its content, so that leaving it out can be said."""

from collections.abc import Iterator

from occam_crawler.documents.completeness import words_in
from occam_crawler.documents.office.archive import DAMAGE, Archive, Node, attribute, beside
from occam_crawler.verdict.document_gaps import Extra

_OF_PAGE_NUMBERS = {"page", "of", "numpages", "mergeformat", "arabic"}
"""With the codes of Word's fields."""


def says_something(header: str) -> bool:
    """Say whether a header or a footer has more than the page's number."""
    return any(not word.isdigit() and word not in _OF_PAGE_NUMBERS for word in words_in(header))


def docx_extras(archive: Archive) -> Iterator[Extra]:
    if archive.find("word/comments.xml", "t"):
        yield Extra.COMMENTS
    if says_something(_text_of(archive, "word/header", "word/footer")):
        yield Extra.HEADERS
    yield from _objects(archive, "word")


def pptx_extras(archive: Archive) -> Iterator[Extra]:
    if _named(archive, "ppt/comments/"):
        yield Extra.COMMENTS
    yield from _objects(archive, "ppt")


def xlsx_extras(archive: Archive) -> Iterator[Extra]:
    if _named(archive, "xl/comments", "xl/threadedComments/"):
        yield Extra.COMMENTS
    if _named(archive, "xl/charts/", "xl/ctrlProps/") or _text_of(archive, "xl/drawings/"):
        yield Extra.SHAPES
    yield from _objects(archive, "xl")


def odf_extras(archive: Archive, content: Node) -> Iterator[Extra]:
    if content.find(".//{*}annotation") is not None:
        yield Extra.COMMENTS
    if content.find(".//{*}object-ole") is not None:
        yield Extra.OBJECTS
    for node in content.iter("{*}object"):
        if embedded(archive, node, "chart"):
            yield Extra.SHAPES
        elif embedded(archive, node, "body"):  # An equation has none, and is read.
            yield Extra.OBJECTS
    if _has_struck_cells(content):
        yield Extra.STRIKES
    if content.find("{*}body/{*}text") is not None:  # Every sheet has a header, with its name.
        pages = archive.find("styles.xml", "master-page")
        if says_something(" ".join(text for page in pages for text in page.itertext())):
            yield Extra.HEADERS


def embedded(archive: Archive, node: Node, path: str) -> list[Node]:
    """Return the elements at a path in the object that an OpenDocument file's node refers to."""
    try:
        tree = archive.tree(beside("", f"{attribute(node, 'href')}/content.xml"))
    except DAMAGE:
        return []
    return list(tree.iterfind(f".//{{*}}{path}"))


def _has_struck_cells(content: Node) -> bool:
    is_book = content.find("{*}body/{*}spreadsheet") is not None
    return is_book and any(
        attribute(own, "text-line-through-style") not in (None, "none")
        for own in content.iterfind("{*}automatic-styles/{*}style/{*}text-properties")
    )


def _objects(archive: Archive, folder: str) -> Iterator[Extra]:
    """A chart's workbook is embedded too, and has the figures that the chart gives."""
    charts = _named(archive, f"{folder}/charts/")
    of_charts = {target for chart in charts for target in archive.targets(chart).values()}
    if set(_named(archive, f"{folder}/embeddings/", f"{folder}/activeX/")) - of_charts:
        yield Extra.OBJECTS


def _named(archive: Archive, *starts: str) -> list[str]:
    return [name for name in archive.names if name.startswith(starts) and not name.endswith("/")]


def _text_of(archive: Archive, *starts: str) -> str:
    nodes = (node for name in _named(archive, *starts) for node in archive.find(name, "t"))
    return " ".join(node.text or "" for node in nodes)
