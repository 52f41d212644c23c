"""Access to scrapy-playwright's handler."""

from typing import Any

from scrapy.crawler import Crawler


async def started_playwright_handler(crawler: Crawler, chromium: str | None) -> Any:
    """Return its handler, started after the engine, on `chromium` if the project names none."""
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

    handler = ScrapyPlaywrightDownloadHandler(crawler)
    config = handler.config
    if (
        chromium
        and config.browser_type_name == "chromium"
        and "channel" not in config.launch_options
    ):
        config.launch_options = {"executable_path": chromium, **config.launch_options}
    await handler._maybe_launch_in_thread()
    return handler


def playwright_handler(crawler: Crawler, provider: Any) -> tuple[Any, dict[str, Any]]:
    """Return its handler, on a browser that is ours, and the project's launch options."""
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

    handler = ScrapyPlaywrightDownloadHandler(crawler)
    handler.browser_provider = provider
    handler.process_request_headers = None
    # The ladder has its own deadline, retries and limit on pages.
    handler.config.navigation_timeout_ms = 0
    handler.config.target_closed_max_retries = 0
    handler.config.max_pages_per_context = 10**6
    handler.config.restart_disconnected_browser = False
    return handler, handler.config.launch_options


def open_contexts(handler: Any) -> dict[str, Any]:
    """Return a handler's browser contexts by name."""
    return {name: wrapper.context for name, wrapper in handler.context_wrappers.items()}
