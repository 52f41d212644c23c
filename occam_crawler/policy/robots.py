"""The rules of a robots.txt that apply to this crawler."""

import re
from collections.abc import Iterable

from protego import Protego

from occam_crawler.page.usage import content_signals

_GROUP = re.compile(r"^[ \t]*user[- ]?agent[ \t]*:?([^#\r\n]*)", re.IGNORECASE | re.MULTILINE)
_CONTACT = re.compile(r"https?://\S+|\S+@\S+")


class RobotsRules:
    """Every group that names one of our agents is obeyed or, if none does, the one for all."""

    def __init__(self, text: str, agents: Iterable[str]) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        ours = _CONTACT.sub(" ", " ".join(agents).lower())
        named = {name.strip().lower() for name in _GROUP.findall(text)}
        # Protego alone would take a group for `occam` to be ours.
        self._groups = [name for name in named if _is_in(name, ours)] or ["*"]
        self._parsed = Protego.parse(text)
        self.sitemaps = list(self._parsed.sitemaps)
        self.crawl_delay = max(self._parsed.crawl_delay(group) or 0 for group in self._groups)
        self.content_signals = content_signals(text, self._groups)

    def allows(self, url: str) -> bool:
        return all(self._parsed.can_fetch(url.partition("#")[0], group) for group in self._groups)


def _is_in(group: str, agents: str) -> bool:
    """Say whether a group's name, less any version, is a whole word of the agents."""
    name = group.partition("/")[0].strip("* ")
    ending = "" if group.endswith("*") else r"(?![\w-])"
    return bool(name and re.search(rf"(?<![\w-]){re.escape(name)}{ending}", agents))
