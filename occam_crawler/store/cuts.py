"""Cuts: what a limit, a default rule or a failure has left out of a crawl's results.

Every cut appears in the summary, the site's summary, the report and the servers' warnings. To add
a kind, give it a row in `_WORDING`, and store a `cut_note` for each URL that it concerns:

    unit.notes.append(cut_note(site, CutKind.SITEMAP_UNREAD, url, cause="status 500"))

A later note for the same kind and URL replaces it, and one with `count=0` removes it.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from occam_crawler.masking import mask_urls
from occam_crawler.messages import plural
from occam_crawler.store.lines import Cut
from occam_crawler.store.notes import Note, NoteKind
from occam_crawler.verdict.document_gaps import INSTALL_OCR


class CutKind(StrEnum):
    MAX_PAGES = "max_pages"
    MAX_DEPTH = "max_depth"
    UNFINISHED = "unfinished"
    SITEMAP_UNREAD = "sitemap_unread"
    SITEMAP_LIMIT = "sitemap_limit"
    DOCUMENT_PARTIAL = "document_partial"
    DOCUMENT_NEEDS_OCR = "document_needs_ocr"
    DOCUMENT_OCR = "document_ocr"
    DOCUMENT_LIMIT = "document_limit"
    DOCUMENT_EXTRAS = "document_extras"
    PAGE_INCOMPLETE = "page_incomplete"
    PAGE_UNCHECKED = "page_unchecked"
    MORE_ITEMS = "more_items"
    BUDGET = "site_budget"
    RATE_LIMIT = "rate_limit"
    OUTAGE = "outage"
    PAYMENT = "payment"
    PAGE_LIMIT = "page_limit"
    TRAP = "trap"
    NOFOLLOW = "nofollow"
    ACTION = "action"
    SIGN_OUT = "sign_out"
    NEXT_PAGE = "next_page"
    NEXT_UNMATCHED = "next_unmatched"
    LIST_ENDED = "list_ended"
    URL_TOO_LONG = "url_too_long"
    RECORDS_UNREAD = "records_unread"
    RECORDS_STALE = "records_stale"
    RECORDS_UNMATCHED = "records_unmatched"
    KEY_NOT_UNIQUE = "key_not_unique"


class _Wording(NamedTuple):
    noun: str
    """What is counted."""
    loss: str
    """A sentence, in which {} stands for the count with its noun."""
    remedy: str


_FOLLOW_ALL = "filtered.jsonl has a sample. To follow them, refresh with -a avoid_traps=0."
_WORDING = {
    CutKind.MAX_PAGES: _Wording(
        "URL",
        "The max_pages limit left out {}",
        "Run again with the same out and a higher max_pages to go on.",
    ),
    CutKind.MAX_DEPTH: _Wording(
        "URL",
        "The max_depth limit left out {}",
        "Run again with the same out and a higher max_depth to go on.",
    ),
    CutKind.UNFINISHED: _Wording(
        "URL", "The run stopped with {} still to fetch", "Run again with the same out to go on."
    ),
    CutKind.SITEMAP_UNREAD: _Wording(
        "sitemap",
        "Pages may be missing, because {} could not be read whole",
        "A refresh tries again.",
    ),
    CutKind.SITEMAP_LIMIT: _Wording(
        "sitemap",
        "The crawl reached a limit before it had read {}",
        "Raise max_pages. If the site has over 1,000 sitemaps, or nests them over 5 deep, give "
        "the rest as seeds.",
    ),
    CutKind.DOCUMENT_PARTIAL: _Wording(
        "document",
        "Parts of {} are damaged or cannot be converted",
        "The files are under documents/: open them in their own program.",
    ),
    CutKind.DOCUMENT_NEEDS_OCR: _Wording(
        "document",
        "Without OCR, the scanned pages of {} were not read",
        f"Run {INSTALL_OCR}, leave OCCAM_OCR on, and run `scrapy rebuild`.",
    ),
    CutKind.DOCUMENT_OCR: _Wording(
        "document",
        "OCR could not read every scanned page of {}",
        "Raise OCCAM_OCR_SECONDS or check OCCAM_OCR_LANGUAGES, and run `scrapy rebuild`.",
    ),
    CutKind.DOCUMENT_LIMIT: _Wording(
        "document",
        "A limit on size, time or memory stopped the conversion of {}",
        "Raise DOWNLOAD_MAXSIZE or OCCAM_FETCH_TIMEOUT, and refresh. A file of over 2,500 pages, "
        "or 256 MiB unzipped, has to be split.",
    ),
    CutKind.DOCUMENT_EXTRAS: _Wording(
        "document",
        "Hidden text or extras, such as comments, were left out of {}",
        "The manifest's `left_out:` signals say what. The original files are under documents/.",
    ),
    CutKind.PAGE_INCOMPLETE: _Wording(
        "page",
        "Content may be missing from {}, whose scripts could not finish",
        "The manifest's `incomplete:` signals say why. A refresh tries again. For content that "
        "comes late or on scrolling, set `wait_for` or `actions` in the site's playbook.",
    ),
    CutKind.PAGE_UNCHECKED: _Wording(
        "page",
        "No render check could show whether scripts add to {}",
        "The manifest's `unchecked:` signals say why. A refresh tries again. To load every page "
        "in a browser, set `preferred_start_strategy: playwright` in the site's playbook.",
    ),
    CutKind.MORE_ITEMS: _Wording(
        "list",
        "There are more items in {} than the crawl saw, behind a button, a pager or scrolling",
        "To fetch them, add `actions` to the site's playbook, and refresh.",
    ),
    CutKind.BUDGET: _Wording(
        "URL",
        "The site kept refusing requests, so the crawl did not try {}",
        "Pass its wall with `scrapy monkey solve`, or raise part_budget and site_budget in its "
        "playbook and refresh.",
    ),
    CutKind.RATE_LIMIT: _Wording(
        "URL",
        "The site's rate limit kept the crawl from fetching {}",
        "Refresh later, with a larger DOWNLOAD_DELAY or max_wait_seconds in its playbook.",
    ),
    CutKind.OUTAGE: _Wording(
        "URL", "The site was down, so the crawl could not fetch {}", "Refresh when it is back."
    ),
    CutKind.PAYMENT: _Wording(
        "URL", "The site asks to be paid for {}", "The crawler never pays. Ask the site for access."
    ),
    CutKind.PAGE_LIMIT: _Wording(
        "URL",
        "A limit on a response's size, nesting or links left out {}",
        "DOWNLOAD_MAXSIZE raises the limit on size. The other limits are fixed.",
    ),
    CutKind.TRAP: _Wording(
        "URL", "The trap rules left out {}, because similar pages had nothing new", _FOLLOW_ALL
    ),
    CutKind.NOFOLLOW: _Wording("URL", "Obeying `nofollow` left out {}", _FOLLOW_ALL),
    CutKind.ACTION: _Wording(
        "link",
        "The crawl was signed in, so it did not follow {} that may change something",
        "filtered.jsonl has a sample. If a link is safe to follow, give it as a seed.",
    ),
    CutKind.SIGN_OUT: _Wording(
        "link",
        "The crawl was signed in, so it did not follow {} that may sign it out",
        "filtered.jsonl has a sample. If a link is safe to follow, give it as a seed. If its URL "
        "looks like a sign-out, crawl it without the session.",
    ),
    CutKind.NEXT_PAGE: _Wording(
        "page",
        "Records may be missing, because the list's next page was not followed from {}",
        "If it is outside the scope, allow its domain or its path, and refresh.",
    ),
    CutKind.NEXT_UNMATCHED: _Wording(
        "response",
        "Records may be missing, because the path of the schema's `next` is not in {}",
        "If the list has more pages, correct the path, and refresh.",
    ),
    CutKind.LIST_ENDED: _Wording(
        "list",
        "Records may be missing, because {} broke off",
        "A refresh tries a failed page again. If a page repeats, check the schema's `next` and "
        "its `parameter`.",
    ),
    CutKind.RECORDS_UNREAD: _Wording(
        "page",
        "No records could be extracted from {}",
        "If it took too long, simplify the schema's `pattern` or raise OCCAM_FETCH_TIMEOUT.",
    ),
    CutKind.RECORDS_STALE: _Wording(
        "page",
        "The records of {} have stale values, kept from an earlier pass",
        "Their evidence starts with `stale:` and says why. A refresh tries again.",
    ),
    CutKind.RECORDS_UNMATCHED: _Wording(
        "page",
        "The schema matched nothing, and gave no records from {}",
        "Try it on a page with `scrapy read URL --extract SCHEMA`, or learn one from examples with "
        "`scrapy learn`.",
    ),
    CutKind.KEY_NOT_UNIQUE: _Wording(
        "record",
        "The schema's `key` is not unique, so {} with different values were not joined",
        "All are kept. Choose a `key` of one or more fields that no two items share.",
    ),
    CutKind.URL_TOO_LONG: _Wording(
        "URL", "URLLENGTH_LIMIT left out {}", "Raise that setting, and refresh."
    ),
}


def cut_note(site: str, kind: CutKind, url: str, count: int = 1, cause: str = "") -> Note:
    """Return the note that so many things were left out at a URL."""
    value = {"kind": kind.value, "url": url, "count": count, "cause": cause}
    return Note(site, NoteKind.CUT, f"{kind} {url}", value if count else None)


def cut_of(kind: CutKind, count: int, example: str | None = None) -> Cut:
    wording = _WORDING[kind]
    loss = wording.loss.format(plural(count, wording.noun))
    if example:
        loss += f": for example, {example}" if count > 1 else f": {example}"
    return {
        "kind": kind.value,
        "count": count,
        "message": f"{loss}.",
        "remedy": wording.remedy,
    }


def cuts_in(notes: Iterable[Note]) -> list[Cut]:
    """Add up one site's notes, to give a cut for each kind."""
    counts: dict[CutKind, int] = {}
    examples: dict[CutKind, str] = {}
    for note in notes:
        kind, url, cause = CutKind(note.value["kind"]), note.value["url"], note.value["cause"]
        counts[kind] = counts.get(kind, 0) + note.value["count"]
        examples.setdefault(kind, mask_urls(f"{url} ({cause})" if cause else url))
    return [cut_of(kind, count, examples[kind]) for kind, count in counts.items()]
