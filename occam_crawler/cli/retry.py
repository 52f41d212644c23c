"""Fetching queued URLs again, each into the crawl that it came from."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from occam_crawler.cli.base import OccamCommand
from occam_crawler.crawl.spider import SiteSpider
from occam_crawler.store.folder import read_about
from occam_crawler.store.lines import ListedItem


async def retry_items(
    command: OccamCommand, items: Sequence[ListedItem], session: str | None
) -> list[str]:
    """Return the folders that were written. URLs whose crawl is gone get a new one."""
    by_crawl: dict[str | None, list[str]] = defaultdict(list)
    for item in items:
        is_there = item["crawl"] and read_about(Path(item["crawl"]))
        by_crawl[item["crawl"] if is_there else None].append(item["url"])
    folders = []
    for folder, urls in by_crawl.items():
        arguments: dict[str, Any] = {"out": folder} if folder else {"seeds": urls, "max_depth": 0}
        if session:
            arguments["session"] = session
        spider = (await command.crawl(SiteSpider, _retry=urls, **arguments)).spider
        assert isinstance(spider, SiteSpider)
        if spider.crawl.failure:
            raise spider.crawl.failure
        folders.append(str(spider.crawl.corpus.folder.path))
    return folders
