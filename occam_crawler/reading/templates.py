"""What a Reader learns of each site's template, from the pages that it has read.

It never knows all of a site's pages, so it adds fields and finds notices, but drops nothing.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field

from occam_crawler.markdown.templates.from_outlines import learn_template
from occam_crawler.markdown.templates.outline import Outline

_MAX_SITES = 100
_LEARN_AT = (5, 10, 20)
"""A few pages that happen to be read are weaker evidence than a crawl's, so it waits for more."""


@dataclass
class _Site:
    template: str = ""
    outlines: dict[str, str] | None = field(default_factory=dict)
    """By URL. None once there have been enough."""


class ReadersTemplates:
    """A site's key includes the session, since people who are signed in see other pages."""

    def __init__(self) -> None:
        self._sites: dict[Hashable, _Site] = {}

    def of(self, key: Hashable) -> str:
        return site.template if (site := self._sites.get(key)) else ""

    def add(self, key: Hashable, url: str, outline: str) -> None:
        site = self._sites[key] = self._sites.pop(key, _Site())
        if len(self._sites) > _MAX_SITES:
            del self._sites[next(iter(self._sites))]
        if site.outlines is None or url in site.outlines:
            return
        site.outlines[url] = outline
        if len(site.outlines) in _LEARN_AT:
            site.template = learn_template(list(map(Outline.load, site.outlines.values()))).dump()
        if len(site.outlines) == _LEARN_AT[-1]:
            site.outlines = None
