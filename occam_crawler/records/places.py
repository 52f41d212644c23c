"""What a page says of where its site keeps a value, and how it takes the site's word if unsure.

A place is a hash of the tags and classes that lead to an element. A page votes for the places
that show its value, and against those that show another. A page that is not sure of its value
keeps an option for each place. All of it is JSON, so no page is read twice.
"""

from collections.abc import Callable, Set
from typing import NamedTuple, TypedDict

from occam_crawler.records.schema import Record

PLACES = ""
"""A key that no field can have, under which a page's places travel with its found fields."""

_LEAST_PAGES = 3
_LEAST_SHARE = 0.9
"""So many sure pages, and this share of those that have a place, have to agree on it."""


class Vote(TypedDict):
    value: str
    weight: float
    """It is 1 for a sure page."""
    right: list[str]
    wrong: list[str]


class Option(TypedDict):
    part: Record
    """The fields that the place gives, with their `evidence`."""
    rivals: list[str]
    """The places beside it that have to be known as wrong, such as that of a lower price."""


class Doubt(TypedDict):
    own: Record
    """Those fields as the page alone gives them."""
    options: dict[str, Option]


class Places(TypedDict, total=False):
    """Both are by the name of the field."""

    votes: dict[str, Vote]
    doubts: dict[str, Doubt]


class Tally(NamedTuple):
    """The votes of one site's pages on one place."""

    right: float = 0
    wrong: float = 0
    is_varied: bool = False
    """One value on every page, such as the shop's name, proves nothing."""

    @property
    def is_right(self) -> bool:
        least = max(_LEAST_PAGES, _LEAST_SHARE * (self.right + self.wrong))
        return self.is_varied and self.right >= least

    @property
    def is_wrong(self) -> bool:
        return self.wrong > self.right


Tallies = Callable[[str], Tally]
"""Gives a site's tally for a place."""


def without_doubts_of(places: Places, names: Set[str]) -> Places:
    """Leave out the doubts that would touch some fields, such as those with the user's rules."""
    doubts = places["doubts"].items()
    return places | {"doubts": {n: each for n, each in doubts if names.isdisjoint(each["own"])}}


def placed(records: list[Record], places: Places, tallies: Tallies) -> list[Record]:
    """Return a page's record with each unsure value as its site has it, or else as its own."""
    for name, doubt in places.get("doubts", {}).items():
        records = with_part(records, taken(name, doubt, tallies) or doubt["own"])
    return records


def taken(name: str, doubt: Doubt, tallies: Tallies) -> Record | None:
    """Return the fields at the site's place, unless the page has none, or two that disagree."""
    right = [option for place, option in doubt["options"].items() if tallies(place).is_right]
    values = {option["part"][name] for option in right}
    if len(values) != 1 or doubt["own"][name] in values:
        return None
    is_explained = all(tallies(place).is_wrong for option in right for place in option["rivals"])
    return right[0]["part"] if is_explained else None


def with_part(records: list[Record], part: Record) -> list[Record]:
    """Return records in which some fields and their evidence are replaced."""

    def replaced(record: Record) -> Record:
        others = {name: each for name, each in record["evidence"].items() if name not in part}
        evidence = others | part["evidence"]
        return record | part | {"evidence": {n: evidence[n] for n in record if n in evidence}}

    return list(map(replaced, records))
