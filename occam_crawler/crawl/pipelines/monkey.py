"""The monkey queue: an item for each URL that the ladder gave up on."""

import time

from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.crawl.pipelines.base import Pipeline
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.state.monkey import queue_item


class MonkeyPipeline(Pipeline):
    async def process(self, leased: LeasedUrl, line: ManifestLine) -> None:
        url, attempts = line.url, leased.climb.stored_attempts()
        leased.monkey = queue_item(url, line.site, line.tier, line.depth, attempts)
        # The queue that outlives the crawl comes first: if the process dies, this is done again.
        with self.storing():
            if leased.monkey and (picture := leased.climb.current.browser.screenshot):
                path = self.crawl.corpus.folder.save_screenshot(url, len(attempts), picture)
                leased.monkey["screenshot_path"] = path
            folder = str(self.crawl.corpus.folder.path)
            await self.crawl.services.monkey.settle(url, leased.monkey, folder, time.time())
