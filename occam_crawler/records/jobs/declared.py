"""The values of a schema.org JobPosting."""

import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import filterfalse
from typing import Any

from occam_crawler.page.declared import Thing, listed
from occam_crawler.records.jobs.salaries import Salary, period_in
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in

BETWEEN_PLACES = "; "
"""A place has commas of its own."""
BETWEEN_TYPES = ", "
_ADDRESS = ("addressLocality", "addressRegion", "addressCountry")
_NO_VALUE = re.compile(r"(?i)-*|unavailable|n/a|null|undefined|unknown|not specified")
_A_LINK = re.compile(r"(https?:|\.{0,2})/\S*")


class DeclaredJob:
    def __init__(self, page: ScrapedPage, thing: Thing) -> None:
        self._page, self._data, self._syntax = page, thing.data, thing.syntax
        title = _name_in(thing.data.get("title") or thing.data.get("name"))
        # In microdata, an employer that is no item of its own gives its `name` to the posting.
        self.title = "" if title == _name_in(thing.data.get("hiringOrganization")) else title
        self.url = self._read("url", FieldType.URL)

    @property
    def fields(self) -> FoundFields:
        """All but its URL and its salary."""
        identifier = self._part(self._data.get("identifier"), "value")
        employer = _name_in(self._part(self._data, "hiringOrganization"))
        types = map(text_in, listed(self._data.get("employmentType")))
        return {
            "jobTitle": self._found(self.title, "title"),
            "hiringOrganization": self._found(employer, "hiringOrganization"),
            "jobLocation": self._found(self._places(), "jobLocation"),
            "employmentType": self._found(joined(types, BETWEEN_TYPES), "employmentType"),
            "datePublished": self._read("datePosted", FieldType.DATE),
            "validThrough": self._read("validThrough", FieldType.DATE),
            "requisitionId": self._found(text_in(identifier), "identifier")
            or self._read("identifier"),
            "description": self._read("description"),
        }

    @property
    def salary(self) -> Salary | None:
        pay = self._data.get("baseSalary")
        amount = self._part(pay, "value") or pay
        low = self._amount(self._part(amount, "minValue")) or self._amount(amount)
        high = self._amount(self._part(amount, "maxValue"))
        if not (low or high):
            return None
        unit = text_in(self._part(amount, "unitText") or self._part(pay, "unitText"))
        code = text_in(self._part(pay, "currency") or self._data.get("salaryCurrency"))
        currency = self._found(code, "baseSalary")
        return Salary(low, high, period_in(unit), currency, f"{self._syntax} baseSalary")

    def _amount(self, value: Any) -> Decimal | None:
        return self._page.values.price(text_in(value), is_declared=True) or None

    def _places(self) -> str:
        places = map(self._page.declared.resolved, listed(self._data.get("jobLocation")))
        addresses = (
            self._place(address) or text_in(place)
            for place in places
            for address in listed(place.get("address") if isinstance(place, dict) else None)
            or [place]
        )
        is_remote = "TELECOMMUTE" in text_in(self._data.get("jobLocationType"))
        return joined(addresses, BETWEEN_PLACES) or ("Remote" if is_remote else "")

    def _place(self, address: Any) -> str:
        """Return "Leeds, GB" from an address's parts, or else the address as it is written."""
        parts = (text_in(self._part(address, step)) for step in _ADDRESS)
        return ", ".join(filterfalse(_NO_VALUE.fullmatch, parts)) or text_in(address)

    def _read(self, key: str, kind: FieldType = FieldType.TEXT) -> Found | None:
        text = text_in(self._data.get(key))
        return self._found(self._page.values.typed(text, kind, is_declared=True), key)

    def _found(self, value: Any, key: str) -> Found | None:
        return first([Found(value, f"{self._syntax} {key}")])

    def _part(self, holder: Any, key: str) -> Any:
        """Return a property of an object, or of the first of several."""
        resolved = self._page.declared.resolved
        one = resolved(next(iter(listed(holder)), None))
        return resolved(one.get(key)) if isinstance(one, dict) else None


def _name_in(value: Any) -> str:
    """Microdata on a link gives the link's URL, which is no name. Some sites escape "&" twice."""
    name = text_in(text_in(value))
    return "" if _A_LINK.fullmatch(name) or _NO_VALUE.fullmatch(name) else name


def declared_jobs(page: ScrapedPage) -> list[DeclaredJob]:
    """Return the postings that have a title, or else the one that lacks it."""
    every = [DeclaredJob(page, thing) for thing in page.declared.of_type("JobPosting")]
    return [job for job in every if job.title] or (every if len(every) == 1 else [])


def joined(values: Iterable[str], between: str) -> str:
    """Return several values as one text, each of them once."""
    return between.join(dict.fromkeys(filter(None, values)))
