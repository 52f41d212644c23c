"""The documents that a page shows in a frame, a plug-in or a viewer."""

from urllib.parse import parse_qs, urlsplit

from turbohtml import Document

from occam_crawler.page.content import select_each
from occam_crawler.page.media_types import DOCUMENT_EXTENSIONS

_EXTENSIONS = frozenset().union(*DOCUMENT_EXTENSIONS.values())
_PDF_JS = ("div:is(#toolbarContainer, #toolbarViewer)", "div#viewerContainer > .pdfViewer")


def embedded_files(document: Document) -> list[str]:
    """Return the addresses of the documents that the page embeds, as it writes them."""
    found = []
    for element in select_each(document, "iframe[src]", "embed[src]", "object[data]"):
        source = element.attr("src") or element.attr("data") or ""
        is_typed = (element.attr("type") or "").lower() == "application/pdf"
        if is_typed or is_named_like_a_document(source) or file_in(source):
            found.append(source)
    return found


def is_viewer(document: Document) -> bool:
    """Say whether the page is PDF.js, whose own text is only its toolbar's."""
    return all(map(document.select_one, _PDF_JS))


def file_in(viewer_url: str) -> str | None:
    """Return the address of the file that a viewer's URL names."""
    path, _, query = viewer_url.partition("#")[0].partition("?")
    files = parse_qs(query).get("file", [])
    return files[0] if files and ("viewer" in path or is_named_like_a_document(files[0])) else None


def is_named_like_a_document(url: str) -> bool:
    try:
        return urlsplit(url).path.rpartition(".")[2].lower() in _EXTENSIONS
    except ValueError:
        return False
