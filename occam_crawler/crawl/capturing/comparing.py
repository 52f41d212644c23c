"""Whether a page says what it said at its last capture.

What a page says is its Markdown and the rest: the text that was left out of that.
"""

import asyncio
from dataclasses import dataclass, replace

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.corpus.diffs import diff_of
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.capturing.left_out import left_out_hash, load_left_out
from occam_crawler.crawl.capturing.reanalysis import reanalyse
from occam_crawler.crawl.capturing.rewording import rewording_of
from occam_crawler.crawl.capturing.saving import Fetched
from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.fetch.ladder.climb import Target
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.markdown.comparison import (
    Difference,
    PageText,
    difference,
    is_same_text,
    texts_to_diff,
)
from occam_crawler.markdown.templates.template import load_template
from occam_crawler.store.captures import Capture, Rewording, StoredEntry
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome

_UNKNOWN = "<!-- The earlier text is not at hand. -->"


@dataclass(frozen=True)
class Comparison:
    is_same: bool = False
    """The site says what it said. Our Markdown may differ all the same."""
    saved_text: str | None = None
    diff: str | None = None
    difference: Difference | None = None
    rewording: Rewording | None = None


async def compare(
    corpus: Corpus, workers: Workers, leased: LeasedUrl, fetched: Fetched, extracted_with: str
) -> Comparison:
    """Compare the new text with the saved page's under today's rules, to ignore our changes."""
    old, stored, new = leased.lease.capture, leased.lease.previous, fetched.analysis
    if not (old and stored):
        return Comparison()
    is_rest_same = left_out_hash(new) == old.left_out_hash
    if is_rest_same and new.text_hash == old.line.text_hash:
        return Comparison(is_same=True)
    saved = await corpus.markdown(stored)
    is_known_as_equal = is_rest_same and new.text_hash == old.equal_hash
    if is_known_as_equal or fetched.has_bytes_of(old.line):
        return Comparison(is_same=True, saved_text=saved)

    target, has_same_rules = leased.climb.target, old.extracted_with == extracted_with
    before = _kept_analysis(stored, saved, target.template) if has_same_rules else None
    before = before or await _analyse_again(corpus, workers, old, target)
    if before:
        found = await asyncio.to_thread(_compare_pages, before, new, target, old)
    else:
        # The saved page is lost, or is with another worker. Of the text outside its Markdown there
        # is only a hash, which shows nothing if other rules made it.
        has_rest_changed = has_same_rules and not is_rest_same
        found = await _compare_markdown(old, saved, new, target.url, has_rest_changed)
    return replace(found, saved_text=saved)


async def _analyse_again(
    corpus: Corpus, workers: Workers, old: Capture, target: Target
) -> PageAnalysis | None:
    source = corpus.files.source_of(old.line)
    return await reanalyse(workers, old, source, target.plan, target.template) if source else None


async def _compare_markdown(
    old: Capture, saved: str | None, new: PageAnalysis, url: str, has_rest_changed: bool
) -> Comparison:
    if saved is None:
        return Comparison(is_same=not has_rest_changed and new.text_hash == old.line.text_hash)
    old_rest = [_UNKNOWN] if has_rest_changed else new.left_out
    return await asyncio.to_thread(_compare_texts, PageText(saved, old_rest), new.text, url)


def _kept_analysis(stored: StoredEntry, markdown: str | None, template: str) -> PageAnalysis | None:
    """Return what was kept of a web page's analysis, if it is all there and the template fits it.

    A document's text depends on OCR too, which may have been set up otherwise then.
    """
    old = stored.entry.capture
    if not (old and old.left_out and markdown):
        return None
    if old.is_edited or old.line.document_path:
        return None
    outline, checksum_of_edits = stored.templating
    todays_edits = load_template(template).edits(outline)
    if not todays_edits.change_same_items_as(checksum_of_edits):
        return None
    verdict, left_out = AccessOutcome(Outcome.SUCCESS), load_left_out(old.left_out)
    return PageAnalysis(verdict, markdown=markdown, outline=old.outline, left_out=left_out)


def _compare_pages(
    old: PageAnalysis, new: PageAnalysis, target: Target, last: Capture
) -> Comparison:
    found = _compare_texts(old.text, new.text, target.url)
    template = load_template(target.template)
    if found.is_same or not template.everywhere:
        return found
    return replace(found, rewording=rewording_of(old, new, template, last.line.changed_at))


def _compare_texts(old: PageText, new: PageText, url: str) -> Comparison:
    if is_same_text(old, new):
        return Comparison(is_same=True)
    return Comparison(
        diff=diff_of(*texts_to_diff(old, new), url),
        difference=difference(old.markdown, new.markdown, url),
    )
