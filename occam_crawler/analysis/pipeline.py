"""From a response's bytes to its analysis. Crawls, reads and `judge_page` all call `analyse`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from occam_crawler.analysis.documents import analyse_document, document_type_of, truly_labelled
from occam_crawler.analysis.extras import NO_EXTRAS, NOTHING_WANTED, Extras, WantedExtras
from occam_crawler.analysis.layouts import Layout, doubt_about, layout_key
from occam_crawler.analysis.notices import notice_in, notice_in_template
from occam_crawler.analysis.options import AnalysisOptions, Detail
from occam_crawler.analysis.result import PageAnalysis, ShortText
from occam_crawler.analysis.selections import classify_selected
from occam_crawler.documents.types import DOCUMENT_TYPES, DocumentType
from occam_crawler.markdown.extractor import Extractor
from occam_crawler.markdown.page_types import PageType
from occam_crawler.markdown.text_hashes import text_hash, text_key
from occam_crawler.page.action_links import action_links
from occam_crawler.page.damage import cut_short
from occam_crawler.page.link_scores import link_scores
from occam_crawler.page.links import is_nofollow, wiki_program
from occam_crawler.page.metadata import Metadata, declared_directives
from occam_crawler.page.more_items import MoreItems
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.selectors import select
from occam_crawler.page.short_texts import alias_group, fingerprint
from occam_crawler.page.shown import shown_page
from occam_crawler.records.schema import Schema
from occam_crawler.verdict.classifier import Hints, classify
from occam_crawler.verdict.evidence import has_sign_in_box
from occam_crawler.verdict.long_lists import signal_of
from occam_crawler.verdict.outcomes import AccessOutcome, Flag, Outcome, Reason
from occam_crawler.verdict.shortfalls import with_signal
from occam_crawler.verdict.unfilled import is_loading, may_be_whole, says_it_is_loading


def analyse(
    response: RawResponse,
    options: AnalysisOptions,
    hints: Hints | None = None,
    hold: Callable[[Page], None] | None = None,
) -> PageAnalysis:
    """Return all that is asked of a response. Its HTML is parsed once.

    With `hold`, the records are left for later, and it is given the page if that is real content.
    """
    kind = document_type_of(response, options.documents)
    if options.documents:
        response = truly_labelled(response, kind)
    # Masking looks at the headings, to tell a secret from the page's subject.
    keeps_document = options.needs_document or bool(response.secrets)
    page = Page(
        response,
        options.selectors,
        keeps_document=keeps_document,
        keeps_visible=options.needs_visible,
    )
    if not response.is_html or page.limit_passed:
        return _analyse_file(page, kind, options, hints or Hints())
    key = layout_key(page, options.layout_scope) if options.layout_scope else None
    more = _more_items_of(page, options)
    analysis = _analyse_page(page, options.without_records() if hold else options, hints or Hints())
    if more:
        analysis = _with_more_items(analysis, more)
    if hold and analysis.outcome.ok:
        hold(page)
    if key is None:
        return analysis
    is_settled = key in options.settled_layouts
    doubt = doubt_about(page, analysis.outcome, analysis.extras, is_settled=is_settled)
    return replace(analysis, layout=Layout(key, doubt)) if doubt else analysis


def _analyse_page(page: Page, options: AnalysisOptions, hints: Hints) -> PageAnalysis:
    verdict = _trusted(page) if options.is_trusted else classify_selected(page, hints)
    if options.is_whole and may_be_whole(page, verdict):
        verdict = _as_whole(verdict)
    extractor = Extractor(page, options.template, keeps_tree=options.extras.main_html)
    notice = None
    if options.template and verdict.ok:
        notice = notice_in_template(page, extractor.main.own, verdict, hints)
    if notice and not options.is_trusted:
        verdict, notice = notice, None
    analysis = _with_verdict(page, verdict, hints)
    if options.detail is Detail.VERDICT or not verdict.has_links_to_follow:
        return analysis
    analysis = _with_links(analysis, page, options)
    if verdict.ok:
        analysis = _with_content(analysis, page, extractor, notice)
    if options.extras == NOTHING_WANTED:
        return analysis
    return replace(analysis, extras=_extras(analysis, page, extractor, options.extras))


def _more_items_of(page: Page, options: AnalysisOptions) -> MoreItems | None:
    if options.detail is Detail.VERDICT or not options.more_kinds:
        return None
    more = page.more_items()
    return more if more and more.kind in options.more_kinds else None


def _with_more_items(analysis: PageAnalysis, more: MoreItems) -> PageAnalysis:
    """Signal a list that goes on, unless it is only the other stories under a dated article."""
    verdict, metadata = analysis.outcome, analysis.metadata
    if not verdict.ok or (metadata["page_type"] == PageType.ARTICLE and metadata["published"]):
        return analysis
    return replace(analysis, outcome=with_signal(verdict, signal_of(more)))


def _trusted(page: Page) -> AccessOutcome:
    return AccessOutcome(
        Outcome.SUCCESS,
        http_status=page.response.status,
        word_count_estimate=page.content.words,
        final_url=page.response.url,
    )


def _as_whole(verdict: AccessOutcome) -> AccessOutcome:
    return replace(
        verdict,
        outcome=Outcome.SUCCESS,
        reason=None,
        detected_markers=(),
        confidence=1.0,
        signals=("render:adds_nothing",),
    )


def _with_verdict(page: Page, verdict: AccessOutcome, hints: Hints) -> PageAnalysis:
    """Return what the ladder needs to choose its next step."""
    markup = page.markup
    return PageAnalysis(
        verdict,
        page.title,
        content_type=page.response.media_type,
        encoding=markup.encoding,
        has_scripts=bool(markup.scripts),
        refresh_seconds=markup.refresh[0] if markup.refresh else None,
        forwards_to=page.forwards_to,
        is_loading=page.response.rendered and verdict.ok and is_loading(page),
        has_consent_dialog=page.content.has_consent_dialog,
        has_sign_in_box=verdict.is_wall and has_sign_in_box(page, hints.markers),
    )


def _with_links(analysis: PageAnalysis, page: Page, options: AnalysisOptions) -> PageAnalysis:
    """Add what a thin page has too: its links, and what it declares."""
    if options.detail is Detail.ACTION_LINKS:
        found = action_links(page)
        analysis = replace(
            analysis,
            sign_out_links=found.signing_out,
            action_links=found.acting,
            article_links=found.articles,
        )
    return replace(
        analysis,
        links=page.links(),
        link_scores=link_scores(page, options.query) if options.query else {},
        unfollowed=page.unfollowed_links(),
        is_nofollow=is_nofollow(page.declared, page.response.headers),
        wiki=wiki_program(page.declared),
        metadata=page.metadata,
        directives=tuple(declared_directives(page.declared)),
    )


def _with_content(
    analysis: PageAnalysis, page: Page, extractor: Extractor, notice: AccessOutcome | None
) -> PageAnalysis:
    """Add what only real content has: its Markdown, and what a crawl compares it by."""
    url, main, markdown = page.response.url, extractor.main, extractor.markdown
    short = None if analysis.forwards_to else fingerprint(page)
    return replace(
        analysis,
        markdown=markdown,
        metadata=analysis.metadata | {"page_type": main.page_type.value},
        text_hash=text_hash(markdown),
        text_key=text_key(markdown, url),
        short_text=ShortText(short, alias_group(url, page.markup.canonical)) if short else None,
        outline=main.outline.dump() if main.outline else None,
        heading_ids=extractor.heading_ids,
        edits=main.edits.checksum,
        left_out=[page.masked(text) for text in main.left_out],
        notice=notice,
    )


def _extras(
    analysis: PageAnalysis, page: Page, extractor: Extractor, wanted: WantedExtras
) -> Extras:
    is_content = analysis.outcome.ok
    return replace(
        found_by_schemas(page, wanted.schemas, analysis.metadata, analysis.markdown),
        main_html=extractor.html() if is_content and wanted.main_html else None,
        section=extractor.section(wanted.fragment) if is_content and wanted.fragment else None,
        link_labels=page.link_labels() if wanted.link_labels else {},
        shown=shown_page(page) if wanted.shown else None,
        says_it_is_loading=wanted.shown and says_it_is_loading(page),
        is_selected=bool(wanted.is_selected or wanted.fragment) and page.content.is_selected,
        has_awaited=bool(wanted.awaited and select(page.document, wanted.awaited)),
    )


def found_by_schemas(
    page: Page, schemas: Sequence[Schema], metadata: Metadata, markdown: str | None
) -> Extras:
    """Return a page's records, and where its list goes on."""
    if not schemas:
        return NO_EXTRAS
    from occam_crawler.records.extracting import extracted  # It is slow to import.

    found = {schema: extracted(page, schema, metadata, markdown) for schema in schemas}
    return Extras(
        {schema: each.records for schema, each in found.items()},
        list_pages={schema: each.list_page for schema, each in found.items()},
        places={schema: each.places for schema, each in found.items()},
    )


def _analyse_file(
    page: Page, kind: DocumentType | None, options: AnalysisOptions, hints: Hints
) -> PageAnalysis:
    response, verdict = page.response, classify(page, hints)
    is_text = response.media_type in ("text/plain", "application/json")
    if verdict.reason == Reason.NOT_FOUND and is_text:
        said = notice_in(response, DOCUMENT_TYPES["txt"], hints)
        verdict = said if said and said.is_wall else verdict
    if not kind or kind.name not in options.documents or verdict.outcome is not Outcome.NON_HTML:
        return PageAnalysis(verdict, content_type=response.media_type)
    if not options.is_trusted and (notice := notice_in(response, kind, hints)):
        return PageAnalysis(notice, content_type=response.media_type)
    if damage := cut_short(page):
        cut = replace(verdict, outcome=Outcome.NETWORK_ERROR, reason=Reason.BAD_RESPONSE)
        return PageAnalysis(replace(cut, detected_markers=(Flag.DAMAGED,), signals=(damage,)))
    analysis = analyse_document(page, kind, verdict, options.ocr)
    if not (analysis.is_json and analysis.outcome.ok):
        return analysis
    found = found_by_schemas(page, options.extras.schemas, analysis.metadata, None)
    return replace(analysis, extras=found)
