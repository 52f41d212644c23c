"""The lists that have more items than were fetched, and the playbook lines that get the rest."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from occam_crawler.masking import mask_urls
from occam_crawler.page.more_items import MoreItems, MoreKind
from occam_crawler.store.cuts import CutKind, cut_of
from occam_crawler.store.lines import Cut, ManifestLine
from occam_crawler.urls.parsing import host_of, path_of
from occam_crawler.verdict.long_lists import more_items_in

_MAX_PATHS, _MAX_PATTERNS = 1000, 10
"""How many of a site's lists are held, and how many patterns its advice has."""
_LEAST_SIBLINGS = 3
"""So many like lists in one directory get one pattern for all of it."""


@dataclass
class _Lists:
    example: str
    count: int = 0
    actions: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """By host and path."""


class LongLists:
    def __init__(self) -> None:
        self.sites: dict[str, _Lists] = {}

    def add(self, line: ManifestLine) -> None:
        more = more_items_in(line.final_access_outcome.get("signals", ()))
        if not (more and line.is_captured) or line.trap:
            return
        lists = self.sites.setdefault(line.site, _Lists(mask_urls(line.url)))
        lists.count += 1
        if lists.count <= _MAX_PATHS:
            lists.actions[host_of(line.url)][path_of(mask_urls(line.url))] = _action_for(more)

    def of(self, site: str) -> list[Cut]:
        lists = self.sites.get(site)
        if lists is None:
            return []
        books = " and ".join(_playbook(host, paths) for host, paths in lists.actions.items())
        remedy = (
            f"To fetch them, add this to the file that OCCAM_PLAYBOOKS names, and refresh: {books}"
        )
        return [{**cut_of(CutKind.MORE_ITEMS, lists.count, lists.example), "remedy": remedy}]


def _action_for(more: MoreItems) -> str:
    if more.kind is MoreKind.INFINITE_SCROLL:
        return "{scroll: bottom}"
    return f"{{click: {_quoted(more.selector)}, repeat: true}}"


def _playbook(host: str, actions: Mapping[str, str]) -> str:
    """Return a host's playbook as one line of YAML."""
    patterns = list(_patterns(actions))
    shown = (f"{_quoted(path)}: {{actions: [{step}]}}" for path, step in patterns[:_MAX_PATTERNS])
    more = len(patterns) - _MAX_PATTERNS
    rest = f" (the manifest's `more_items:` signals name {more:,} more)" if more > 0 else ""
    return f"`{_quoted(host)}: {{paths: {{{', '.join(shown)}}}}}`{rest}"


def _patterns(actions: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each path with its action, or `/c/*` in the place of `/c/1`, `/c/2` and `/c/3`."""
    siblings: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path, action in sorted(actions.items()):
        siblings[path.rstrip("/").rpartition("/")[0], action].append(path)
    widened = set()
    for (directory, action), paths in siblings.items():
        # `/*` would take in the site's other pages, and a pattern can be given only once.
        if directory and directory not in widened and len(paths) >= _LEAST_SIBLINGS:
            widened.add(directory)
            yield f"{directory}/*", action
        else:
            yield from ((path, action) for path in paths)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
