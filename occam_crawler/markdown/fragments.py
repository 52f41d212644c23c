"""Reading HTML that is no web page: a converted document, or a chapter of a book."""

import turbohtml

from occam_crawler.markdown.rendering import to_markdown
from occam_crawler.page.large_trees import LARGE_PAGE, mark_bulky


def markdown_of(html: str, base_url: str) -> str:
    """Return all of it, with nothing taken for boilerplate."""
    page = turbohtml.parse(f"<!doctype html><body>{html}", positions=False)
    if len(html) > LARGE_PAGE:
        mark_bulky(page)
    body = page.select_one("body")
    assert body is not None
    return to_markdown(body, base_url, may_change=True)


def plain_paragraphs(html: str) -> list[str]:
    page = turbohtml.parse(html, positions=False)
    return [each.text for each in page.select("p:not(:has(br, math), [hidden] *, nav *)")]
