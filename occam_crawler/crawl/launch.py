"""From the spider's arguments to a crawl that is ready to run. All bad input surfaces here."""

import logging
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from occam_crawler.config.files import local_path
from occam_crawler.config.run import RunConfig, is_refresh, load_run
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.remembered import describe, recall, require_secrets
from occam_crawler.crawl.state import Crawl
from occam_crawler.errors import BadInput
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.mode import SITE
from occam_crawler.fetch.services import LadderServices
from occam_crawler.store.crawls import open_crawl_database
from occam_crawler.store.folder import DEFAULT_PARENT, CrawlFolder, read_about
from occam_crawler.store.lines import About
from occam_crawler.store.names import host_name
from occam_crawler.store.sql.database import require_sqlite
from occam_crawler.urls.hosts import covering_domain
from occam_crawler.urls.parsing import host_of

logger = logging.getLogger(__name__)


def launch(crawler: Crawler, arguments: Mapping[str, Any], job: str | None) -> Crawl:
    """Prepare a crawl. `job` is Scrapyd's id, which names the folder unless `out` does."""
    require_sqlite()
    arguments = dict(arguments)
    if job and not arguments.get("out"):
        arguments["out"] = DEFAULT_PARENT / host_name(job)
    about = read_about(local_path(arguments["out"])) if arguments.get("out") else None
    has_own_seeds = bool(arguments.get("seeds") or arguments.get("config"))
    if about and (is_refresh(arguments) or not has_own_seeds):
        arguments = about["arguments"] | arguments
        require_secrets(crawler.settings, about)
        recall(crawler.settings, about)
    config = load_run(arguments, has_seeds=about is not None and not has_own_seeds)
    if config.max_concurrency:
        _limit_concurrency(crawler.settings, config.max_concurrency)
    scope = config.scope(crawler.settings.getint("URLLENGTH_LIMIT"))
    services = LadderServices(crawler, SITE, config.access, scope)
    services.min_delay = config.min_delay
    services.plans.add_domains(config.domain_keys)
    scope.url_rules = lru_cache(1024)(lambda host: services.plans.for_host(host).url_rules)
    _check(config, services.config, services.sessions, about)

    options = services.options
    label = host_name(
        config.crawl_id or (host_of(config.seeds[0].url) if config.seeds else "crawl")
    )
    folder = CrawlFolder(config.out, label, durable=options.frontier_url is not None)
    try:
        database = open_crawl_database(folder.path, options, config.crawl_id)
        folder.write_about(describe(crawler.settings, options, arguments))
    except Exception:
        folder.close()
        raise
    if not config.refresh:  # A refresh may have no page to analyse at all.
        services.workers.warm_up()
    corpus = Corpus(folder, database, is_shared=options.frontier_url is not None)
    return Crawl(services, config, scope, corpus)


def _limit_concurrency(settings: BaseSettings, most: int) -> None:
    """Lower the settings that allow more."""
    for name in ("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"):
        if not 0 < settings.getint(name) <= most:
            settings.set(name, most, settings.getpriority(name) or 0)


def _check(
    config: RunConfig, ladder: LadderConfig, sessions: Sessions, about: About | None
) -> None:
    if ladder.options.frontier_url and not config.crawl_id:
        raise BadInput("OCCAM_FRONTIER_URL needs -a crawl_id=NAME, the same for every worker")
    if config.crawl_id and not ladder.options.frontier_url:
        raise BadInput("crawl_id names a shared crawl, which needs OCCAM_FRONTIER_URL")
    if about and about["arguments"].get("crawl_id") != config.crawl_id:
        raise BadInput(
            f"{config.out} belongs to another crawl; give each crawl a folder of its own"
        )
    hosts = {host_of(seed.url) for seed in config.seeds}
    if config.domains:
        outside = [host for host in hosts if not covering_domain(host, config.domains)]
        if outside:
            message = "%s is not in allowed_domains, so no link to it is followed"
            logger.warning(message, min(outside))
    names = {ladder.plans.for_host(host).session for host in hosts} | {config.access.session}
    for name in filter(None, names):
        sessions.require(name)
