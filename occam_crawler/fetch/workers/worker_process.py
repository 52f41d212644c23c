"""An analysis worker's own side: it reads jobs from its input, and writes their analyses.

It imports neither Scrapy nor the configuration, so that it starts fast and stays small.
"""

import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import ceil
from typing import Any, ClassVar, Protocol

from occam_crawler.analysis.documents import document_type_of
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse, found_by_schemas
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.workers.child import Parent
from occam_crawler.fetch.workers.held_pages import HeldPages
from occam_crawler.fetch.workers.tickets import take_tickets
from occam_crawler.memory import tune_memory
from occam_crawler.page.metadata import Metadata
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.classifier import Hints
from occam_crawler.verdict.markers import Markers, bundled_markers
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome

MAX_DOCUMENT_MEMORY = 2**30
_SET_PARENT_DEATH_SIGNAL = 1


@dataclass
class AnalysisJob:
    raw: RawResponse
    options: AnalysisOptions
    block_markers: Sequence[str] = ()
    redirected: bool = False
    request_refused: bool = False
    defers_records: bool = False
    """The worker is to hold the page for a `RecordsJob`."""

    def run(self, markers: Markers, held: HeldPages) -> PageAnalysis | str:
        """Return the analysis, or else what went wrong."""
        hints = Hints(self.block_markers, self.redirected, self.request_refused, markers)
        hold = held.hold if self.defers_records else None
        try:
            return analyse(self.raw, self.options, hints, hold)
        except Exception as error:
            return f"{type(error).__name__}: {error}"


@dataclass
class RecordsJob:
    """The records of a held or a saved page, whose metadata and Markdown are known."""

    raw: RawResponse
    options: AnalysisOptions
    metadata: Metadata
    markdown: str | None

    def run(self, markers: Markers, held: HeldPages) -> PageAnalysis | str:
        page, schemas = held.take(self.raw), self.options.extras.schemas
        try:
            found = found_by_schemas(page, schemas, self.metadata, self.markdown)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        return PageAnalysis(AccessOutcome(Outcome.SUCCESS), extras=found)


class Job(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]
    raw: RawResponse
    options: AnalysisOptions

    def run(self, markers: Markers, held: HeldPages) -> PageAnalysis | str: ...


def defers_records(job: Job) -> bool:
    return isinstance(job, AnalysisJob) and job.defers_records


def main() -> None:
    """Read the user's markers, the seconds for a job and the tickets' pipe, and then the jobs."""
    _die_with_parent()
    parent = Parent()
    # Each core has a worker.
    os.environ.update(OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    from occam_crawler.markdown.content_model import bundled_model

    bundled_model()
    bundled = bundled_markers()
    own, seconds, tickets = parent.receive() or os._exit(0)
    markers, held = own + bundled, HeldPages()
    gc.freeze()
    tune_memory()
    gc.enable()
    parent.send("ready")
    while job := parent.receive():
        if not take_tickets(tickets, 1):  # The pool has taken it back.
            parent.send(None)
            continue
        if job.options.ocr:  # Tesseract prints remarks of its own.
            os.dup2(null := os.open(os.devnull, os.O_WRONLY), 2)
            os.close(null)
        _die_after(2 * seconds)
        with _memory_limit(job):
            result = job.run(markers, held)
        _die_after(0)
        del job  # Its tree is far larger than the result, of which pickle makes a copy.
        parent.send(result)
    os._exit(0)


@contextmanager
def _memory_limit(job: Job) -> Iterator[None]:
    """Limit memory, as a small document can unpack to any size, and records can repeat a text."""
    extracts_records = job.options.extras.schemas and not defers_records(job)
    if not (document_type_of(job.raw, job.options.documents) or extracts_records):
        yield
        return
    import resource

    soft, hard = before = resource.getrlimit(resource.RLIMIT_DATA)
    limits = (each for each in (MAX_DOCUMENT_MEMORY, soft) if each != resource.RLIM_INFINITY)
    with suppress(ValueError):  # macOS refuses it.
        resource.setrlimit(resource.RLIMIT_DATA, (min(limits), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def _die_with_parent() -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _die_after(seconds: float) -> None:
    """Exit after a deadline. Outside Linux, this ends a hung worker whose crawl was killed."""
    if sys.platform != "linux":
        signal.alarm(ceil(seconds))
