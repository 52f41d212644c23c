"""The rungs of the ladder. A new one is one member of `Strategy`, in its place by cost."""

from collections.abc import Iterable
from enum import Flag, StrEnum, auto
from itertools import pairwise
from typing import Self


class Trait(Flag):
    """A property of a rung. Plans and the browser test these rather than its name."""

    NONE = 0
    BROWSER = auto()
    STEALTH = auto()
    """The browser presents itself as an ordinary desktop one."""
    PATIENT = auto()
    WINDOW = auto()
    """A person is at the browser."""


class Strategy(StrEnum):
    """The rungs, cheapest first, with their traits and aliases."""

    height: int
    aliases: tuple[str, ...]
    uses_browser: bool
    is_stealth: bool
    is_patient: bool
    needs_person: bool

    def __new__(cls, value: str, traits: Trait = Trait.NONE, *aliases: str) -> Self:
        member = str.__new__(cls, value)
        member._value_, member.aliases, member.height = value, aliases, len(cls.__members__)
        member.uses_browser = Trait.BROWSER in traits
        member.is_stealth = Trait.STEALTH in traits
        member.is_patient = Trait.PATIENT in traits
        member.needs_person = Trait.WINDOW in traits
        return member

    HTTP = "http", Trait.NONE, "requests"
    PLAYWRIGHT = "playwright", Trait.BROWSER, "js", "browser"
    STEALTH = "stealth", Trait.BROWSER | Trait.STEALTH
    STEALTH_PATIENT = "stealth_patient", Trait.BROWSER | Trait.STEALTH | Trait.PATIENT
    VISIBLE = "visible", Trait.BROWSER | Trait.WINDOW, "headed", "manual"

    @classmethod
    def parse(cls, name: str) -> "Strategy":
        """Accept a rung's name or an alias. Raise ValueError with the valid names."""
        name = name.strip().lower()
        for rung in cls:
            if name == rung or name in rung.aliases:
                return rung
        raise ValueError(f"{name!r} is not a strategy; valid ones are {', '.join(cls)}")


def climbs(rungs: Iterable[Strategy]) -> int:
    """Count the steps up in a series of rungs."""
    return sum(later.height > earlier.height for earlier, later in pairwise(rungs))
