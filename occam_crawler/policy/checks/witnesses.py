"""The URLs of one server that have worked, of which a control check asks for one again."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from occam_crawler.masking import mask_urls
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.actions import acts
from occam_crawler.urls.parsing import part_of, path_of
from occam_crawler.urls.sign_outs import signs_out

_MAX_GROUPS = 32


@dataclass(frozen=True, slots=True)
class Witness:
    url: str
    rung: Strategy
    session: str | None
    served_at: float
    """By `clock.steady`."""
    is_seed: bool = False
    had_clearance: bool = False
    is_stored: bool = False
    """It was served to an earlier run."""
    short_text: str | None = None
    """Its fingerprint, in case that proves to be a wall's."""
    title: str | None = None


def may_repeat(url: str) -> bool:
    """Say whether the crawler may ask for a URL of its own accord, and note it in site memory."""
    return not (acts(url) or signs_out(url)) and mask_urls(url) == url


class Witnesses:
    """The last two of each directory, rung and session."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str, Strategy, str | None], list[Witness]] = {}

    def add(self, witness: Witness) -> None:
        key = (part_of(witness.url), witness.rung, witness.session)
        earlier = self._groups.pop(key, [])
        if witness.short_text:  # Copies of one text must not push out a real page.
            earlier = [each for each in earlier if each.short_text != witness.short_text]
        self._groups[key] = [*earlier[-1:], witness]
        if len(self._groups) > _MAX_GROUPS:
            del self._groups[next(iter(self._groups))]

    def discard(self, witness: Witness) -> None:
        for group in self._groups.values():
            group[:] = [each for each in group if each.url != witness.url]

    def discard_copies(self, short_text: str) -> None:
        """Forget the URLs that gave a repeated text, since they never worked."""
        for group in self._groups.values():
            group[:] = [each for each in group if each.short_text != short_text]

    def has_sibling_of(self, url: str) -> bool:
        """Say whether another URL of the same first directory has worked."""
        return any(part == part_of(url) and group for (part, _, _), group in self._groups.items())

    def best_for(
        self, url: str, rung: Strategy, session: str | None, suits: Callable[[Witness], bool]
    ) -> Witness | None:
        """Return the one most like a refused URL, since a limit may cover only some of a site.

        It is on the cheapest rung that has one, and never under a name that the URL did not use.
        """
        usable = [
            each
            for group in self._groups.values()
            for each in group
            if each.session == session
            and (rung.is_stealth or not each.rung.is_stealth)
            and suits(each)
            and may_repeat(each.url)
        ]

        def likeness(each: Witness) -> tuple[bool, bool, int, int, bool, float]:
            shared = len(_folders(each.url) & _folders(url))
            is_deep = path_of(each.url) != "/"
            is_other = each.url != url
            return not each.is_stored, is_other, -each.rung.height, shared, is_deep, each.served_at

        return max(usable, key=likeness, default=None)


def _folders(url: str) -> set[PurePosixPath]:
    return set(PurePosixPath(path_of(url)).parents)
