"""`scrapy read`"""

import argparse
import sys
from typing import Any

from occam_crawler.access.attempts import attempt_to_json
from occam_crawler.access.policy.ranking import final_attempt
from occam_crawler.access.reasons import next_step
from occam_crawler.access.words import printable
from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.playbooks import Playbook
from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.spiders.single import SinglePageSpider

# Whoever asked is waiting for the answer.
_MAX_WAIT_SECONDS = 30


class Command(OccamCommand):
    """Print one page as Markdown, or say why it cannot be had.

    Examples:
      scrapy read https://example.org/
      scrapy read https://example.org/account --session example --json
    """

    usage = "URL [--backend-policy P] [--session NAME] [--json]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--backend-policy", metavar="P", help="http_then_browser, http or browser"
        )
        parser.add_argument("--session", metavar="NAME", help="a saved session to read with")

    def execute(self, args: list[str]) -> None:
        if len(args) != 1:
            raise BadInput("give one URL, as in `scrapy read https://example.org/`")
        seed = parse_seed(args[0], "read")
        keys = {"backend_policy": self.opts.backend_policy, "session": self.opts.session}
        access = Playbook.parse(keys | {"max_wait_seconds": _MAX_WAIT_SECONDS}, "read")
        reading = self.crawl(SinglePageSpider, seed=seed, access=access)
        spider = self.with_reactor(reading).spider
        assert isinstance(spider, SinglePageSpider)
        result = _result(args[0], spider)
        self.exitcode = 0 if result["ok"] else 1
        if self.opts.json:
            self.print_json(result)
        elif result["ok"]:
            sys.stdout.buffer.write(result["markdown"].encode(errors="replace"))
        else:
            print(printable(result["failure"]["message"]), file=sys.stderr)


def _result(requested: str, spider: SinglePageSpider) -> dict[str, Any]:
    climb = spider.climb
    final = final_attempt(climb.attempts)
    verdict = final.outcome
    common = {
        "backend": final.backend,
        "url": {"requested": requested, "finalUrl": verdict.final_url},
        "attempts": list(map(attempt_to_json, climb.attempts)),
    }
    if verdict.ok and climb.current.analysis:
        return {"ok": True, "markdown": climb.current.analysis.markdown, **common}
    errors = dict.fromkeys(filter(None, (attempt.capture_error for attempt in climb.attempts)))
    cause = f" ({'; '.join(errors)})" if errors else ""
    advice = next_step(climb.url, verdict.outcome, verdict.reason)
    failure = {
        "code": verdict.reason,
        "outcome": verdict.outcome,
        "message": f"{climb.url} is {verdict.label}{cause}. {advice}",
    }
    return {"ok": False, **common, "failure": failure}
