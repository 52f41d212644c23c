"""The Scrapy settings of this project's own spiders. Any that a user sets wins."""

from collections.abc import Mapping
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from occam_crawler.about import NAME, USER_AGENT
from occam_crawler.fetch.mode import Mode
from occam_crawler.masking import mask_logs
from occam_crawler.urls.scope import MAX_URL_LENGTH

MAX_BODY_BYTES = 32 * 2**20

_DEFAULTS = {
    "USER_AGENT": USER_AGENT,
    "DOWNLOAD_DELAY": 0.25,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "DOWNLOAD_MAXSIZE": MAX_BODY_BYTES,
    "DOWNLOAD_WARNSIZE": 0,
    "URLLENGTH_LIMIT": MAX_URL_LENGTH,
    "RETRY_ENABLED": False,
    "FEED_EXPORT_ENCODING": "utf-8",
    # There is one item to a response, and the default starts a hundred tasks for it.
    "CONCURRENT_ITEMS": 1,
}
# They are off unless a user turns them on, and importing them takes a tenth of the start.
_LISTENERS = {
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
}


def apply_defaults(settings: BaseSettings, mode: Mode) -> None:
    mask_logs(NAME, "scrapy", "scrapy-playwright", "twisted", "asyncio", "py")
    settings.setdict({**_DEFAULTS, **mode.settings}, "addon")
    add_entries(settings, "ADDONS", {"occam_crawler.Addon": 500})
    # Scrapy imports an extension that is set to None, to compare it with the others.
    extensions = dict(settings["EXTENSIONS_BASE"])
    for switch, extension in _LISTENERS.items():
        if not (settings.getbool(switch) and settings.getpriority(switch)):
            extensions.pop(extension, None)
    settings.set("EXTENSIONS_BASE", extensions, "spider")
    add_entries(settings, "DOWNLOAD_HANDLERS", dict.fromkeys(("data", "file", "ftp", "s3")))


def add_entries(settings: BaseSettings, name: str, entries: Mapping[str, Any]) -> None:
    """Add to a dictionary setting, keeping the user's own entries at whatever priority."""
    # Above the priority that it has, or a runner would lay its own copy over this one.
    priority = max((settings.getpriority(name) or 0) + 1, SETTINGS_PRIORITIES["spider"])
    settings.set(name, {**entries, **settings.getdict(name)}, priority)
