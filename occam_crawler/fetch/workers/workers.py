"""What the workers are asked: an analysis, records, and OCR in workers of its own."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.documents.ocr import Ocr
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.workers.pool import AnalysisWorkers
from occam_crawler.fetch.workers.worker_process import AnalysisJob, RecordsJob
from occam_crawler.page.large_trees import LARGE_PAGE
from occam_crawler.page.response import RawResponse
from occam_crawler.records.schema import Record, Schema
from occam_crawler.verdict.document_gaps import NEEDS_OCR, READ_BY_OCR
from occam_crawler.verdict.markers import Markers
from occam_crawler.verdict.outcomes import Reason

_SECONDS_FOR_A_SCANNER = 2.0
"""About what OCR takes for one page, so that only a long scan makes a spare worker start."""


class Workers(AnalysisWorkers):
    """The analysis workers, and half as many for OCR, which start when a scan first needs them."""

    def __init__(
        self, limit: int, own_markers: Markers, seconds: float, ocr: Ocr | None, spares: int = 0
    ) -> None:
        super().__init__(limit, own_markers, seconds, spares)
        self._ocr = ocr
        # OCR stops by itself when its time is up, but only between two pages.
        seconds += ocr.seconds if ocr else 0
        self._new_scanner = partial(AnalysisWorkers, 1, own_markers, seconds)
        self._scanners = [self._new_scanner() for _ in range(limit // 2 or 1)]
        self._most_scanners = len(self._scanners) + spares // 2
        self._idle: asyncio.LifoQueue[AnalysisWorkers] = asyncio.LifoQueue()
        for scanner in self._scanners:
            self._idle.put_nowait(scanner)

    async def analyse(self, job: AnalysisJob) -> PageAnalysis:
        """Run a job. A schema that stalls or kills the worker costs only its records."""
        schemas = job.options.extras.schemas
        if job.defers_records or not schemas:
            return await self.run(job)
        try:
            return await self.run(job)
        except Fault as fault:
            analysis = await self.run(replace(job, options=job.options.without_records()))
            # A very large page's records may fit in memory when they have it to themselves.
            if len(job.raw.body) > LARGE_PAGE and analysis.outcome.ok:
                return await self.with_records(job.raw, schemas, analysis)
            return _with_failure(analysis, fault)

    async def with_records(
        self, raw: RawResponse, schemas: Sequence[Schema], analysis: PageAnalysis
    ) -> PageAnalysis:
        """Add to the analysis of real content the records that it lacks, or why there are none."""
        extras = analysis.extras
        lacking = tuple(schema for schema in schemas if schema not in extras.records)
        is_page = raw.is_html and not analysis.document_type
        if not lacking or extras.records_failure or not (is_page or raw.is_json):
            return analysis
        options = AnalysisOptions(extras=WantedExtras(lacking))
        markdown = analysis.markdown if any(each.needs_markdown for each in lacking) else None
        try:
            found = await self.run(RecordsJob(raw, options, analysis.metadata, markdown))
        except Fault as fault:
            return _with_failure(analysis, fault)
        extras = replace(
            extras,
            records={**extras.records, **found.extras.records},
            list_pages={**extras.list_pages, **found.extras.list_pages},
            places={**extras.places, **found.extras.places},
        )
        return replace(analysis, extras=extras)

    async def records(
        self, raw: RawResponse, schema: Schema, analysis: PageAnalysis
    ) -> list[Record]:
        """Return one schema's records, as `with_records` finds them. Raise a Fault."""
        extras = (await self.with_records(raw, [schema], analysis)).extras
        if extras.records_failure:
            raise Fault(Reason.ANALYSIS_FAILED, extras.records_failure)
        return extras.records.get(schema, [])

    def can_improve(self, analysis: PageAnalysis) -> bool:
        return bool(self._ocr and analysis.document_type and analysis.outcome.needs_ocr)

    async def with_ocr(
        self, raw: RawResponse, options: AnalysisOptions, without: PageAnalysis
    ) -> PageAnalysis:
        """Analyse a document again. If OCR passes a limit, the text from `without` is kept."""
        job = AnalysisJob(raw, replace(options, ocr=self._ocr, is_trusted=True))
        async with self._scanner() as scanner:
            analysis = await scanner.run(job)
        if analysis.outcome.reason != Reason.CONVERSION_FAILED:
            return analysis
        markers, signals = (
            tuple(each.replace(NEEDS_OCR, READ_BY_OCR) for each in texts)
            for texts in (without.outcome.detected_markers, without.outcome.signals)
        )
        signals += analysis.outcome.signals[1:]
        verdict = replace(without.outcome, detected_markers=markers, signals=signals)
        return replace(without, outcome=verdict)

    @asynccontextmanager
    async def _scanner(self) -> AsyncIterator[AnalysisWorkers]:
        """Yield an idle worker for OCR or, after a wait, a spare one that lasts for one scan."""
        usual = await self._idle_scanner()
        scanner = usual or self._new_scanner()
        if not usual:
            self._scanners.append(scanner)
        try:
            yield scanner
        finally:
            if usual:
                self._idle.put_nowait(scanner)
            else:
                self._scanners.remove(scanner)
                scanner.close()

    async def _idle_scanner(self) -> AnalysisWorkers | None:
        """Wait for one. Return None if the wait is long and there is room for a spare."""
        if len(self._scanners) < self._most_scanners:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_FOR_A_SCANNER):
                    return await self._idle.get()
            if len(self._scanners) < self._most_scanners:
                return None
        return await self._idle.get()

    def close(self) -> None:
        super().close()
        for scanner in self._scanners:
            scanner.close()


def _with_failure(analysis: PageAnalysis, fault: Fault) -> PageAnalysis:
    return replace(analysis, extras=replace(analysis.extras, records_failure=str(fault)))
