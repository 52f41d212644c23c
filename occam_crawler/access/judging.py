"""From a response's bytes to its analysis. Crawls and `judge_page` both come through `analyse`."""

from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum
from typing import Any

from occam_crawler.access.classifier import Hints, classify
from occam_crawler.access.classifier.damage import cut_short
from occam_crawler.access.classifier.evidence import has_sign_in_box
from occam_crawler.access.classifier.notices import notice_in, notice_in_template
from occam_crawler.access.classifier.unfilled import is_loading
from occam_crawler.access.documents.analysis import analyse_document
from occam_crawler.access.documents.types import DOCUMENT_TYPES
from occam_crawler.access.extraction.metadata import declared_directives
from occam_crawler.access.outcomes import AccessOutcome, Flag, Outcome, Reason
from occam_crawler.access.page import Page
from occam_crawler.access.page.action_links import action_links
from occam_crawler.access.page.analysis import PageAnalysis, ShortText
from occam_crawler.access.page.link_scores import link_scores
from occam_crawler.access.page.links import is_nofollow, wiki_program
from occam_crawler.access.sites.repeats import alias_group, fingerprint
from occam_crawler.access.text_hashes import text_hash, text_key
from occam_crawler.errors import BadInput
from occam_crawler.urls.parsing import resolve


class Detail(IntEnum):
    """How much of a page is wanted. Each has all that the one before has."""

    VERDICT = 1
    CONTENT = 2
    ACTION_LINKS = 3


def judge_page(
    body: bytes | str, url: str, *, status: int = 200, headers: Mapping[Any, Any] | None = None
) -> PageAnalysis:
    """Judge a response that was fetched by any means, and give its Markdown if it is real content.

    `body` is decompressed, and `url` is the one after any redirects. It makes no request and keeps
    no state. Raise BadInput for an argument that cannot be used.
    """
    return analyse(page_from(body, url, status, headers), Hints(), Detail.CONTENT)


def page_from(body: bytes | str, url: str, status: int, headers: Mapping[Any, Any] | None) -> Page:
    """Check a caller's arguments. Raise BadInput."""
    final_url = resolve(str(url))
    if final_url is None:
        raise BadInput(f"{str(url)[:100]!r} is not an http or https URL")
    if not isinstance(body, bytes | bytearray | memoryview | str):
        raise BadInput(f"the body must be bytes, not {type(body).__name__}")
    if not isinstance(status, int) or not 100 <= status <= 999:
        raise BadInput(f"the status must be a number such as 200, not {status!r}")
    named = plain_headers(headers or {})
    if isinstance(body, str):
        # It has been decoded, so what it or its headers say of its encoding is no longer true.
        media_type = named.get("content-type", "text/html").partition(";")[0]
        named["content-type"] = f"{media_type}; charset=utf-8"
        body = body.encode(errors="replace")
    return Page(final_url, bytes(body), status, named)


def plain_headers(headers: Mapping[Any, Any]) -> dict[str, str]:
    """Return any client's headers as text under lower-case names, a repeated one joined."""
    # An X-Robots-Tag can be addressed to one crawler, and that ends where the header does.
    names = ((_header_text(name).lower(), value) for name, value in headers.items())
    return {n: _header_text(value, "\n" if n == "x-robots-tag" else ", ") for n, value in names}


def analyse(page: Page, hints: Hints, detail: Detail, *, is_trusted: bool = False) -> PageAnalysis:
    """Return a response's analysis. A page that `is_trusted` is ours, and always content."""
    if not page.is_html or page.limit_passed:
        return _analyse_file(page, hints, is_trusted=is_trusted)
    if is_trusted:
        words = page.content.words
        verdict = AccessOutcome(
            Outcome.SUCCESS, None, page.status, word_count_estimate=words, final_url=page.url
        )
    else:
        verdict = classify(page, hints)
    notice = notice_in_template(page, verdict, hints) if page.template and verdict.ok else None
    if notice and not is_trusted:
        verdict, notice = notice, None
    markup = page.markup
    analysis = PageAnalysis(
        verdict,
        page.title,
        content_type=page.media_type,
        encoding=markup.encoding,
        has_scripts=bool(markup.scripts),
        refresh_seconds=markup.refresh[0] if markup.refresh else None,
        forwards_to=page.forwards_to,
        is_loading=page.rendered and verdict.ok and is_loading(page),
        has_sign_in_box=verdict.is_wall and has_sign_in_box(page, hints.markers),
    )
    if detail is Detail.VERDICT or not verdict.has_links_to_follow:
        return analysis
    text = fingerprint(page) if verdict.ok and not analysis.forwards_to else None
    markdown = page.markdown if verdict.ok else None
    if verdict.ok:
        main = page.main
        analysis = replace(
            analysis,
            outline=main.outline and main.outline.dump(),
            edits=main.edits.checksum,
            left_out=[page.masked(text) for text in main.left_out],
            notice=notice,
        )
    if detail is Detail.ACTION_LINKS:
        found = action_links(page)
        analysis = replace(
            analysis,
            sign_out_links=found.signing_out,
            action_links=found.acting,
            article_links=found.articles,
        )
    return replace(
        analysis,
        markdown=markdown,
        links=page.links(),
        link_scores=link_scores(page, page.query) if page.query else {},
        unfollowed=page.unfollowed_links(),
        is_nofollow=is_nofollow(markup.declarations, page.headers),
        wiki=wiki_program(markup.declarations),
        metadata=page.metadata | {"page_type": page.main.page_type.value if verdict.ok else None},
        text_hash=markdown and text_hash(markdown),
        text_key=markdown and text_key(markdown, page.url),
        directives=tuple(declared_directives(markup.declarations)),
        short_text=ShortText(text, alias_group(page.url, markup.canonical)) if text else None,
    )


def _analyse_file(page: Page, hints: Hints, *, is_trusted: bool) -> PageAnalysis:
    verdict, kind = classify(page, hints), page.document_type
    is_text = page.media_type in ("text/plain", "application/json")
    if verdict.reason == Reason.NOT_FOUND and is_text:
        said = notice_in(page, DOCUMENT_TYPES["txt"], hints)
        verdict = said if said and said.is_wall else verdict
    if not kind or kind.name not in page.documents or verdict.outcome is not Outcome.NON_HTML:
        return PageAnalysis(verdict, content_type=page.media_type)
    if notice := not is_trusted and notice_in(page, kind, hints):
        return PageAnalysis(notice, content_type=page.media_type)
    if damage := cut_short(page):
        cut = replace(verdict, outcome=Outcome.NETWORK_ERROR, reason=Reason.BAD_RESPONSE)
        return PageAnalysis(replace(cut, detected_markers=(Flag.DAMAGED,), signals=(damage,)))
    return analyse_document(page, kind, verdict)


def _header_text(value: Any, joiner: str = ", ") -> str:
    if isinstance(value, list | tuple):
        return joiner.join(map(_header_text, value))
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
