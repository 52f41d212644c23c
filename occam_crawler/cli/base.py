"""A command whose errors are one line."""

import argparse
import asyncio
import inspect
import json
import logging
import os
import sys
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, ClassVar, TypeVar

from scrapy import Spider
from scrapy.commands import ScrapyCommand, ScrapyHelpFormatter
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from twisted.internet.error import ReactorNotRunning

from occam_crawler.cli.other_projects import for_own_spiders
from occam_crawler.config.files import local_path
from occam_crawler.config.options import Options
from occam_crawler.config.playbooks import Playbook
from occam_crawler.corpus.report.text import Screen
from occam_crawler.crawl.extensions.log_file import to_log_file
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.masking import mask, mask_data
from occam_crawler.page.words import printable
from occam_crawler.reading.spider import ReadingSpider

T = TypeVar("T")

INTERRUPTED = 130
_SCRAPYS_PATHS = ("LOG_FILE", "JOBDIR", "HTTPCACHE_DIR")


@contextmanager
def one_line_errors(command: ScrapyCommand) -> Iterator[None]:
    try:
        yield
    except (BadInput, StorageError) as error:
        advice = "" if isinstance(error, BadInput) else "; fix that and run the same command again"
        line = f"error: {' '.join(printable(str(error)).split())}{advice}"
        print(line, file=sys.stderr)
        to_log_file(line, logging.ERROR)
        command.exitcode = 2 if isinstance(error, BadInput) else 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def refuse_remote_paths(command: ScrapyCommand) -> None:
    """Exit if one of Scrapy's settings has a URL for a path. Its log is opened before `run`."""
    assert command.settings
    with one_line_errors(command):
        for path in filter(None, map(command.settings.get, _SCRAPYS_PATHS)):
            local_path(path)
    if command.exitcode:
        sys.exit(command.exitcode)


class OccamCommand(ScrapyCommand):
    """A command whose docstring is its help: a summary, a blank line, and examples."""

    requires_crawler_process = False
    usage: ClassVar[str]

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return str(self.__doc__).partition("\n")[0].rstrip(".")

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print JSON, for programs")
        parser.epilog = inspect.cleandoc(str(self.__doc__)).partition("\n\n")[2].replace("%", "%%")
        parser.formatter_class = _Formatter

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        refuse_remote_paths(self)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings
        self.screen, self.opts, self.settings = Screen(), opts, for_own_spiders(self.settings)
        with one_line_errors(self):
            if unknown := next((arg for arg in args if arg.startswith("--")), None):
                raise BadInput(f"unknown option {unknown}; see --help")
            self.execute(args)

    @abstractmethod
    def execute(self, args: list[str]) -> None:
        """Do the work. Raise BadInput for exit status 2."""

    @property
    def options(self) -> Options:
        assert self.settings
        return Options.read(self.settings, os.environ)

    def dispatch(self, args: list[str], actions: Mapping[str, Callable[..., None]]) -> None:
        """Call the action that the first argument names. A key is its usage: `show [WHICH]`."""
        forms = {form.split()[0]: form for form in actions}
        if not args or args[0] not in forms:
            given = f", not {args[0]!r}" if args else ""
            raise BadInput(f"expected one of {', '.join(forms)}{given}; see --help")
        form = forms[args[0]]
        if not len(form.partition("[")[0].split()) <= len(args) <= len(form.split()):
            raise BadInput(f"expected `{form}`; see --help")
        actions[form](*args[1:])

    def fail(self, message: str) -> None:
        """End with exit status 1: the input was good, and the work did not succeed."""
        self.exitcode = 1
        self.warn(message)
        if self.opts.json:
            self.print_json({"ok": False, "message": message})

    def warn(self, message: str) -> None:
        print(mask(printable(message)), file=sys.stderr)

    def tell(self, data: Any, text: str) -> None:
        """Print the data if --json was given, and else the text."""
        if self.opts.json:
            self.print_json(data)
        else:
            self.screen.say(text)

    def print_json(self, data: Any) -> None:
        print(json.dumps(mask_data(data)))

    def with_reactor(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine that crawls. A process can do this once."""
        assert self.settings
        process = self.crawler_process = AsyncCrawlerProcess(self.settings)
        task = asyncio.get_event_loop().create_task(work)
        task.add_done_callback(lambda _: _stop_reactor())
        process.start(stop_after_crawl=False)
        if not task.done():
            sys.exit(INTERRUPTED)
        return task.result()

    async def crawl(self, spider: type[Spider], **arguments: Any) -> Crawler:
        assert isinstance(self.crawler_process, AsyncCrawlerProcess)
        crawler = self.crawler_process.create_crawler(spider)
        await self.crawler_process.crawl(crawler, **arguments)
        if crawler.stats.get_value("finish_reason") == "shutdown":
            await asyncio.Future()  # Ctrl-C is stopping the reactor.
        return crawler

    async def with_ladder(
        self, access: Playbook, work: Callable[[ReadingSpider], Awaitable[T]]
    ) -> T:
        """Return what `work` does, with a spider that fetches what it is asked."""
        spider = (await self.crawl(ReadingSpider, access=access, work=work)).spider
        assert isinstance(spider, ReadingSpider) and spider.done
        result: T = spider.done.result()
        return result


def _stop_reactor() -> None:
    from twisted.internet import reactor

    running: Any = reactor
    with suppress(ReactorNotRunning):
        running.stop()


class _Formatter(ScrapyHelpFormatter, argparse.RawDescriptionHelpFormatter):
    pass
