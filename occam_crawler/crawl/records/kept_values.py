"""What a page's new records take from its earlier ones, such as the values of broken fields."""

from collections import defaultdict
from collections.abc import Sequence

from occam_crawler.corpus.stale_records import KEPT
from occam_crawler.records.schema import STRAY, Record, Schema

_RIVALS = 16
"""A value that more of a list's items have than this does not tell which item is which."""


def with_kept_values(
    found: list[Record], earlier: list[Record], lost: Sequence[str]
) -> list[Record]:
    if not lost:
        return found
    if not any(record["evidence"] for record in found):
        return [_filled(_blank(old), old, lost) for old in earlier]
    pairs = _paired(found, earlier)
    return [
        _filled(record, earlier[pairs[place]], lost) if place in pairs else record
        for place, record in enumerate(found)
    ]


def lacks_any(found: list[Record], earlier: list[Record]) -> bool:
    """Say whether one of a page's earlier records has no successor."""
    return len(_paired(found, earlier)) < len(earlier)


def enough_or_known(found: list[Record], earlier: list[Record], schema: Schema) -> list[Record]:
    """Return the records that have `min_fields` values, and those that were records before."""
    if all(map(schema.is_enough, found)):
        return found
    known = _paired(found, earlier)
    return [each for place, each in enumerate(found) if schema.is_enough(each) or place in known]


def without_new_strays(
    found: list[Record], earlier: list[Record], *, is_same_code: bool
) -> list[Record]:
    """Drop a page's price if its rule has moved to a hidden element or to another product's card.

    Evidence that other code wrote may not say where a price was, so an equal price then stays.
    """
    if not len(found) == len(earlier) == 1:
        return found
    (record,), (old,) = found, earlier
    moved = [
        name
        for name, evidence in record["evidence"].items()
        if evidence.endswith(STRAY) and not old["evidence"].get(name, "").endswith(STRAY)
        if is_same_code or record[name] != old.get(name)
    ]
    return without_fields(found, moved)


def without_fields(records: list[Record], names: Sequence[str]) -> list[Record]:
    """Return records that have no value in some fields. A record always has a `url`."""
    if not names:
        return records
    nulls = {name: None for name in names if name != "url"}

    def emptied(record: Record) -> Record:
        evidence = {name: each for name, each in record["evidence"].items() if name not in names}
        return record | nulls | {"evidence": evidence}

    return list(map(emptied, records))


def _blank(old: Record) -> Record:
    return dict.fromkeys(old) | {"url": old["url"], "evidence": {}}


def _filled(record: Record, old: Record, lost: Sequence[str]) -> Record:
    missing = (name for name in lost if name in record and name not in record["evidence"])
    kept = {name: old[name] for name in missing if name in old["evidence"]}
    return record | kept | {"evidence": record["evidence"] | dict.fromkeys(kept, KEPT)}


def _paired(found: list[Record], earlier: list[Record]) -> dict[int, int]:
    """Return the earlier place of each record that has one. The closest pairs are made first."""
    if len(found) == len(earlier) == 1:
        return {0: 0}
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, old in enumerate(earlier):
        for name in old["evidence"]:
            places[name, repr(old[name])].append(place)
    claims = []
    for place, record in enumerate(found):
        holders = (places.get((name, repr(record[name])), []) for name in record["evidence"])
        rivals = {each for some in holders if len(some) <= _RIVALS for each in some}
        own_place = place if len(found) == len(earlier) else None
        if claim := _claim(record, earlier, rivals, own_place):
            claims.append((*claim, place))
    owners: dict[int, int] = {}
    for _, old_place, place in sorted(claims, reverse=True):
        owners.setdefault(old_place, place)
    return {place: old_place for old_place, place in owners.items()}


def _claim(
    record: Record, earlier: list[Record], rivals: set[int], own_place: int | None
) -> tuple[int, int] | None:
    """Return how many values a record shares with the earlier one that is most like it, and which.

    It has a place of its own if the list is as long as it was. That place wins a tie, and is
    also taken if all the record's values were there, though none of them is rare.
    """
    shared = {place: _shared(record, earlier[place]) for place in rivals}
    most = max(shared.values(), default=0)
    if own_place is not None:
        here = _shared(record, earlier[own_place])
        if here == len(record["evidence"]) or shared.get(own_place) == most:
            return here, own_place
    best = [place for place, count in shared.items() if count == most]
    return (most, best[0]) if len(best) == 1 else None


def _shared(one: Record, other: Record) -> int:
    return sum(one.get(name) == other[name] for name in other["evidence"])
