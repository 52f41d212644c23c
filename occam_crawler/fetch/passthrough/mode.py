"""The ladder's mode in someone else's project, whose spider reads each response itself."""

from occam_crawler.analysis.options import Detail
from occam_crawler.fetch.middlewares import cache, compression, redirects, retry, robots, start
from occam_crawler.fetch.mode import Mode
from occam_crawler.fetch.passthrough import middlewares
from occam_crawler.fetch.passthrough.controller import PassthroughController
from occam_crawler.fetch.passthrough.gate import GateMiddleware
from occam_crawler.fetch.passthrough.jobdir import PlainMeta
from occam_crawler.fetch.passthrough.monkey_queue import MonkeyQueueWriter
from occam_crawler.fetch.passthrough.sites import PassthroughSiteAccounts

ADDON = Mode(
    controller=PassthroughController,
    site_accounts=PassthroughSiteAccounts,
    substitutes={
        start.StartMiddleware: middlewares.StartMiddleware,
        cache.CacheMiddleware: middlewares.CacheMiddleware,
        compression.CompressionMiddleware: middlewares.CompressionMiddleware,
        redirects.MetaRefreshMiddleware: middlewares.MetaRefreshMiddleware,
        redirects.RedirectMiddleware: middlewares.RedirectMiddleware,
        retry.RetryMiddleware: middlewares.RetryMiddleware,
        robots.RobotsMiddleware: middlewares.RobotsMiddleware,
    },
    middlewares={GateMiddleware: 1},
    extensions=(MonkeyQueueWriter, PlainMeta),
    detail=Detail.VERDICT,
    makes_checks=False,
    spider_owns_cookies=True,
)
