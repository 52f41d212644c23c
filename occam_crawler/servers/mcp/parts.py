"""What was read at a URL, and the part of it that fits in an answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from occam_crawler.analysis.extras import Heading
from occam_crawler.masking import mask_data, mask_urls
from occam_crawler.messages import plural
from occam_crawler.reading.outlines import outline_of
from occam_crawler.reading.results import ReadResult
from occam_crawler.servers.mcp.answers import json_text
from occam_crawler.servers.mcp.paging import LongText

MAX_RECORDS = 200
_MAX_TITLE = 300
_OF_AN_EXCERPT = {
    "section": "This is one section. Leave out the #fragment for the whole page.",
    "passages": "These are only the best passages. Leave out `query` for the whole page.",
}
_OF_NO_PASSAGE = "Try other words, or leave out `query` and give a heading's offset."


class Part(NamedTuple):
    """One page's share of an answer, as text and as data."""

    text: str
    data: dict[str, Any]
    is_error: bool = False


def failed_part(data: dict[str, Any]) -> Part:
    return Part(json_text(data), data, is_error=True)


def records_part(result: ReadResult, offset: int, count: int) -> Part:
    records, end = result.records or [], offset + count
    data = mask_data(
        {
            "url": result.final_url,
            "records": records[offset:end],
            "total": len(records),
            "next_offset": end if end < len(records) else None,
            "warnings": result.warnings,
        }
    )
    return Part(json_text(data), data)


def text_part(text: LongText, offset: int, size: int) -> Part:
    end, total = text.end_of_part(offset, size), len(text.text)
    outline = text.outline_without_query
    if offset == 0 and end < total:
        outline = outline_of(text.headings, max(300, size // 5))
    title = text.title and text.title[:_MAX_TITLE]
    shown = [f"URL: {text.url}", f"Title: {title or ''}", *_notes(text), *_outline_lines(outline)]
    shown += ["", text.text[offset:end]]
    if offset or end < total:
        more = f"next_offset={end}" if end < total else "this is the end"
        shown.append(f"[Characters {offset} to {end} of {total}; {more}]")
    data = {
        "url": text.url,
        "title": title,
        "markdown": text.text[offset:end],
        "offset": offset,
        "next_offset": end if end < total else None,
        "total_chars": total,
        "excerpt": text.excerpt,
        "outline": outline,
        "warnings": text.warnings,
    }
    return Part("\n".join(shown), data)


def joined(urls: Sequence[str], parts: Sequence[Part]) -> Part:
    """Return several pages' parts as one, which has failed only if they all have."""
    shown, results = [], []
    for number, (url, part) in enumerate(zip(map(mask_urls, urls), parts, strict=True), 1):
        state = "could not be read" if part.is_error else "was read"
        shown.append(f"[Page {number} of {len(parts)}, {url}, {state}]\n{part.text}")
        results.append({"requested_url": url, "ok": not part.is_error, **part.data})
    warnings = about_cuts(parts)
    text = "\n\n".join([*(f"Warning: {each}" for each in warnings), *shown])
    return Part(text, {"results": results, "warnings": warnings}, all(p.is_error for p in parts))


def about_cuts(parts: Sequence[Part]) -> list[str]:
    """Return a warning if some of the pages that share an answer did not fit in it."""
    cut = sum(part.data.get("next_offset") is not None for part in parts)
    warning = (
        f"Only the start of {plural(cut, 'page')} fits in this answer. For the rest of one, `read` "
        "the same URL alone, with its `next_offset` as `offset`."
    )
    return [warning] if cut else []


def _notes(text: LongText) -> list[str]:
    notes = [f"Warning: {each}" for each in text.warnings]
    if text.excerpt:
        notes.append(_OF_AN_EXCERPT[text.excerpt] if text.text else _OF_NO_PASSAGE)
    return notes


def _outline_lines(outline: Sequence[Heading]) -> list[str]:
    lines = [f"{each['offset']} {'#' * each['level']} {each['text']}" for each in outline]
    return ["Outline, with offsets:", *lines] if lines else []
