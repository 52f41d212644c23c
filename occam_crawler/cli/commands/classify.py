"""`scrapy classify`: judge saved pages."""

import argparse

from occam_crawler.cli.base import OccamCommand, one_line_errors
from occam_crawler.config.files import local_path, read_bytes
from occam_crawler.config.markers import load_markers
from occam_crawler.corpus.report.text import explanation
from occam_crawler.errors import BadInput
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.policy.attempts import outcome_to_json
from occam_crawler.store.evidence import as_served
from occam_crawler.verdict.classifier import Hints, classify
from occam_crawler.verdict.outcomes import AccessOutcome

_NO_URL = "http://saved.invalid/"


class Command(OccamCommand):
    """Judge saved pages as a crawl would.

    Examples:
      scrapy classify page.html --explain
      scrapy classify crawls/x/rejected/*/*.html --status 403 --json
    """

    usage = "FILE... [--status N] [--explain] [--json]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--status", metavar="N", default="200", help="the HTTP status (200)")
        parser.add_argument("--explain", action="store_true", help="name the signals that decided")

    def execute(self, args: list[str]) -> None:
        if not args:
            raise BadInput("name at least one saved page, as in `scrapy classify page.html`")
        if not (self.opts.status.isdecimal() and 100 <= int(self.opts.status) <= 999):
            raise BadInput(f"--status takes an HTTP status such as 403, not {self.opts.status!r}")
        hints = Hints(markers=load_markers(self.options.markers))
        rows = []
        for name in args:
            with one_line_errors(self):  # One file that cannot be read does not stop the rest.
                response = RawResponse(
                    _NO_URL,
                    as_served(read_bytes(local_path(name))),
                    int(self.opts.status),
                    {"content-type": "text/html"},
                )
                verdict = classify(Page(response), hints)
                if self.opts.json:
                    self.print_json({"file": name, **outcome_to_json(verdict), "final_url": None})
                elif self.opts.explain:
                    self._explain(name, verdict)
                else:
                    markers = "; ".join(verdict.detected_markers[:3])
                    rows.append((name, verdict.label, verdict.word_count_estimate, markers))
        if rows:
            self.screen.table(("File", "Outcome", "Words", "Markers"), rows)

    def _explain(self, name: str, verdict: AccessOutcome) -> None:
        self.screen.say(f"{name}: {verdict.label}", "bold")
        self.screen.say(f"  decided by: {explanation(outcome_to_json(verdict))}")
        if verdict.detected_markers:
            self.screen.say(f"  markers: {'; '.join(verdict.detected_markers)}")
