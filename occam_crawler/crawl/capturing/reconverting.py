"""A saved document's entry, when converting it again gives another verdict."""

from dataclasses import replace

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.corpus.stored import Corpus
from occam_crawler.policy.attempts import OutcomeJson, outcome_to_json
from occam_crawler.store.captures import Capture, Earlier, Entry, StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import Change, ManifestLine, last_good
from occam_crawler.store.names import files_key
from occam_crawler.verdict.document_gaps import NEEDS_OCR, READ_BY_OCR, named_after
from occam_crawler.verdict.outcomes import AccessOutcome


def first_text(corpus: Corpus, stored: StoredEntry, new: PageAnalysis) -> Amendment:
    """Write the Markdown of a document that was no success, and return the change to its entry."""
    assert new.markdown
    line = stored.entry.line
    path = f"{(files_key(line) or '').removesuffix('.html')}.md"
    corpus.files.replace_markdown(path, new.markdown)
    line = replace(
        _with_verdict(line, new),
        markdown_path=path,
        text_hash=new.text_hash,
        title=new.title,
        metadata=new.metadata,
        page_count=new.page_count,
    )
    if not new.outcome.ok:
        return Amendment(stored, Entry(line))
    line = replace(line, change=Change.NEW.value, changed_at=line.fetched_at)
    entry = Entry(line, capture=Capture(line, new.text_key, size=corpus.files.size_of(line)))
    return Amendment(stored, entry, corpus.worker and new.markdown, Earlier(stored.entry))


def rejudged(amendment: Amendment, new: PageAnalysis) -> Amendment:
    """Give a captured document its new verdict. One that is now partial stays as the last copy."""
    entry = amendment.entry
    assert entry.capture
    saved, was_partial = (
        entry.capture.line,
        entry.line.final_access_outcome["reason"] == "partial",
    )
    if not (entry.line.is_captured or (was_partial and entry.line.fetched_at == saved.fetched_at)):
        return amendment
    line = _with_verdict(saved, new)
    if new.outcome.ok:
        entry = replace(entry, line=line).with_capture(line=line)
    else:
        files = ("document_path", "markdown_path", "content_hash", "text_hash")
        line = replace(line, last_good=last_good(saved), **dict.fromkeys(files))  # type: ignore[arg-type]
        entry = replace(entry, line=line)
    return replace(amendment, entry=entry)


def ocr_once_read_more(old: OutcomeJson, new: AccessOutcome) -> bool:
    """Say whether a PDF has less text now only because OCR has less time, or no engine."""
    signals = old.get("signals", [])  # After a 304 they no longer tell.
    had_no_ocr = "document:pdf" in signals and not named_after(READ_BY_OCR, signals)
    has_scans = any(each.startswith((NEEDS_OCR, READ_BY_OCR)) for each in new.signals)
    return has_scans and not had_no_ocr and old["word_count_estimate"] > new.word_count_estimate


def _with_verdict(line: ManifestLine, new: PageAnalysis) -> ManifestLine:
    old = line.final_access_outcome
    verdict = outcome_to_json(new.outcome)
    verdict["http_status"], verdict["waf_hint"] = old["http_status"], old["waf_hint"]
    return replace(line, final_access_outcome=verdict)
