"""Comparing a page's records across an upgrade, so that only the site's changes are listed."""

from dataclasses import replace

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.analysis.fingerprint import extractor_fingerprint, records_fingerprint
from occam_crawler.corpus.stale_records import broken_fields
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.capturing.reanalysis import reanalyse
from occam_crawler.crawl.records.kept_values import (
    enough_or_known,
    with_kept_values,
    without_fields,
    without_new_strays,
)
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.records.schema import Schema
from occam_crawler.store.captures import Capture
from occam_crawler.store.extracted import Extraction


def todays_extractor() -> str:
    return records_fingerprint() + extractor_fingerprint()


async def as_read_today(
    corpus: Corpus,
    workers: Workers,
    old: Extraction,
    capture: Capture,
    plan: AccessPlan,
    schema: Schema,
) -> Extraction:
    """Return what today's code finds in the copy that `capture` has replaced.

    That copy is set aside until the next pass. If it is not at hand, the stored records stand.
    """
    line, broken = capture.line, broken_fields(old.records)
    source = corpus.files.source_of(replace(line, content_hash=old.source))
    if source is None:
        return old
    lenient = replace(schema, min_fields=0) if schema.own_fields else schema
    template = await corpus.notes.template(line.site)
    analysis = await reanalyse(workers, capture, source, plan, template, WantedExtras((lenient,)))
    if analysis is None or lenient not in analysis.extras.records:
        return old
    trusted = without_fields(analysis.extras.records[lenient], broken)
    trusted = without_new_strays(trusted, old.records, is_same_code=False)
    records = with_kept_values(trusted, old.records, broken)
    places = analysis.extras.places[lenient]
    return replace(old, records=enough_or_known(records, old.records, schema), places=places)


def uncompared_fields(old: Extraction, new: Extraction, schema: Schema) -> list[str]:
    """Return the fields whose differences are not the site's, when a pass's page is read again.

    The pass's earlier records are then older code's, so only the changes that it found can stand.
    """
    if old.source != new.source:
        return []
    if old.extractor == new.extractor:
        return list(old.uncompared)
    return [name for name in schema.columns if name not in old.changes(old.number)]
