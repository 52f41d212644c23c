"""Every stored format, as the numbered steps that lead to its present version.

To change one, add a step and never edit an old one: a function for JSON, or for a database the
next file in schemas/.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import count, takewhile
from typing import Any, Self

from occam_crawler.errors import BadInput

Json = dict[str, Any]


@dataclass(frozen=True)
class JsonFormat:
    steps: Sequence[Callable[[Json], Json]] = ()
    """The first leads from version 1 to version 2."""

    @property
    def version(self) -> int:
        return len(self.steps) + 1

    def stamp(self, data: Mapping[str, Any]) -> Json:
        return {"version": self.version, **data}

    def read(self, stored: Any, source: object) -> Json:
        """Return what was stored in today's form, less its version. The file is not changed."""
        data = dict(stored) if isinstance(stored, dict) else {}
        version = check_version(data.pop("version", None), self.version, source)
        for step in self.steps[version - 1 :]:
            data = step(data)
        return data


@dataclass(frozen=True)
class SqlFormat:
    name: str
    steps: Sequence[str]
    """Scripts for SQLite and PostgreSQL alike. The first makes version 1 from nothing."""

    @classmethod
    def bundled(cls, name: str) -> Self:
        paths = (files(__package__).joinpath("sql", "schemas", f"{name}-{n}.sql") for n in count(1))
        return cls(name, [path.read_text() for path in takewhile(lambda p: p.is_file(), paths)])

    @property
    def version(self) -> int:
        return len(self.steps)

    def statements_after(self, version: int) -> list[str]:
        return [s for step in self.steps[version:] for s in step.split(";\n") if s.strip()]


def check_version(found: object, own: int, source: object) -> int:
    """Return a stored version that this release can read. Raise BadInput for any other."""
    if not isinstance(found, int) or found < 1:
        raise BadInput(f"{source} has no format version, so this program did not write it")
    if found > own:
        raise BadInput(
            f"{source} has format version {found}, from a newer release; this one reads up to "
            f"version {own}, so upgrade occam_crawler"
        )
    return found


CRAWL_DB = SqlFormat.bundled("crawl")
STATE_DB = SqlFormat.bundled("state")
CRAWL_JSON = JsonFormat(
    [lambda about: {**about, "weak_settings": {}, "overruled": {}, "secrets": []}]
)
SESSION = JsonFormat([lambda session: {**session, "credentials": {}, "signs_in": True}])
CLEARANCE = JsonFormat()
DELAYED_REQUESTS = JsonFormat([lambda requests: requests])
"""In version 2 each request has a JOBDIR_META. store/jobdir.py reads those of version 1."""
JOBDIR_META = JsonFormat()
SAVED_EXTRAS = JsonFormat(
    [
        lambda saved: {**saved, "records": [], "records_failure": None},
        lambda saved: {**saved, "records": {}},  # Version 2 did not say whose records they were.
    ]
)
JOBDIR_OBJECT = JsonFormat()
JOBDIR_SEEDS = JsonFormat()
# These two are made anew from crawl.db at the end of every run, so their steps only number them.
SITE_SUMMARY = JsonFormat()
REPORT = JsonFormat()
