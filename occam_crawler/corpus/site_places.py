"""Adding up the votes of each site's pages on where it has its values."""

from functools import partial

from occam_crawler.records.places import Places, Tallies, Tally
from occam_crawler.store.sql.scratch import ScratchTable

_VOTE = """
    INSERT INTO scratch VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT (site, place) DO UPDATE
    SET ayes = ayes + excluded.ayes, noes = noes + excluded.noes,
        value = coalesce(value, excluded.value),
        is_varied = is_varied OR coalesce(value != excluded.value, 0)
"""
_TALLY = "SELECT ayes, noes, is_varied FROM scratch WHERE site = ? AND place = ?"


class SitePlaces:
    """The order in which pages are added makes no difference."""

    def __init__(self) -> None:
        self._table = ScratchTable(
            "site, place, ayes, noes, value, is_varied, UNIQUE (site, place)"
        )

    def add(self, site: str, places: Places) -> None:
        for vote in places.get("votes", {}).values():
            for place in vote["right"]:
                self._table.run(_VOTE, [site, place, vote["weight"], 0, ascii(vote["value"])])
            for place in vote["wrong"]:
                self._table.run(_VOTE, [site, place, 0, vote["weight"], None])

    def of(self, site: str) -> Tallies:
        return partial(self._tally, site)

    def close(self) -> None:
        self._table.close()

    def _tally(self, site: str, place: str) -> Tally:
        return Tally(*self._table.run(_TALLY, [site, place]).fetchone() or ())
