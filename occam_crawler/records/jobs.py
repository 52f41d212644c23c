"""The `job` schema."""

import re
from decimal import Decimal
from functools import partial
from typing import Any

from turbohtml import Element

from occam_crawler.page.card_links import link_of
from occam_crawler.page.declared import Thing, listed
from occam_crawler.page.prices import NUMBER, price_spans
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import likeness
from occam_crawler.records.currencies import currency_of, sign_in
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values import decimal_text, text_in
from occam_crawler.records.visible_values import labelled, name_of

_LABELS = {
    name: re.compile(labels)
    for name, labels in {
        "hiringOrganization": (
            "company( name)?|employer|organi[sz]ation|unternehmen|entreprise|empresa"
        ),
        "jobLocation": "(job |work )?locations?|standort|arbeitsort|ort|lieu|ubicación|sede",
        "employmentType": "(job|employment|contract|position) type|contract|anstellungsart|contrat",
        "datePublished": "(date )?(posted|published)( on| date)?|posting date|veröffentlicht",
        "validThrough": "closing date|closes|(application )?deadline|apply by|bewerbungsfrist",
        "requisitionId": "(job|req(uisition)?|vacancy) (id|ref(erence)?|number|no)|ref(erence)?",
    }.items()
}
_CLASSES = {"hiringOrganization": "company", "jobLocation": "location", "salary": "salary"}
_SALARY = re.compile(r"(base |annual )?(salary|pay)( range)?|compensation|gehalt|salaire|salario")
_APPLY = re.compile(r"(?i)\bapply\b|bewerb|postuler|candidat|solicitar|solliciteer")
_OF_JOBS = re.compile(r"(?i)job|vacanc|career|position|opening|stellen|emploi|empleo")
_PERIODS = {
    "hourly": "hour|/ ?hr?\\b|stunde",
    "daily": "\\bday|daily",
    "weekly": "week",
    "monthly": "month|monat|mois",
    "yearly": "year|annu|p\\.?a\\b|jahr",
}
_TO = re.compile(
    rf"\s*(k\b)?\s*(?:(?:-|–|—|to|bis|à)\s*\D{{0,4}}({NUMBER.pattern})\s*(k\b)?)?", re.I
)
_RANGE = re.compile(r"[-–]|to|bis")
_CARDS = "li, tr, article, [class*=job i]:not(a)"
_A_LINE = 120
_SAME_TITLE = 0.6
_ENOUGH_SIGNS = 3


def jobs(page: ScrapedPage, markdown: str | None) -> list[FoundFields]:
    """Return the page's own job, or else those that it lists."""
    heading = page.visible.heading
    title = line_of(heading) if heading else page.metadata["headline"] or ""
    things = page.declared.of_type("JobPosting")
    own = [t for t in things if likeness(text_in(t.data.get("title")), title) >= _SAME_TITLE]
    if len(things) > 1 and not own:
        return [_declared(page, thing, with_url=True) for thing in things]
    if things:
        declared = _declared(page, (own or things)[0], with_url=False)
        return [_job(page, declared, _labelled(page), title, markdown)]
    if _OF_JOBS.search(title) and len(cards := _cards(page)) > 1:
        return [_card(page, card) for card in cards]
    shown = _labelled(page)
    return [_job(page, {}, shown, title, markdown)] if _is_a_job(page, shown) else []


def _is_a_job(page: ScrapedPage, shown: FoundFields) -> bool:
    """Count the signs of a posting: each labelled field, its URL, and a way to apply."""
    controls = page.visible.body.select("a, button, h2, h3")
    can_apply = any(_APPLY.search(each.text[:_A_LINE]) for each in controls)
    signs = [*shown.values(), _OF_JOBS.search(page.url), can_apply]
    return len(list(filter(None, signs))) >= _ENOUGH_SIGNS


def _job(
    page: ScrapedPage, declared: FoundFields, shown: FoundFields, title: str, markdown: str | None
) -> FoundFields:
    """A declared value wins over a shown one, except for the salary."""
    shown = shown | {
        "jobTitle": Found(title, "the heading"),
        "description": Found(markdown, "the main content"),
    }
    salary = _salary(page, shown.pop("salary"))
    fields = {name: first([declared.get(name), shown.get(name)]) for name in declared | shown}
    return fields | salary


def _cards(page: ScrapedPage) -> list[Element]:
    links = page.visible.body.select("a[href]")
    to_jobs = [link for link in links if _OF_JOBS.search(link.attr("href") or "")]
    return page.visible.main_list([link.closest(_CARDS) or link for link in to_jobs])


def _labelled(page: ScrapedPage) -> FoundFields:
    fields = {
        name: first(labelled(page.visible, label, lambda text: len(text) <= _A_LINE))
        for name, label in (_LABELS | {"salary": _SALARY}).items()
    }
    for name in ("datePublished", "validThrough"):
        if found := fields[name]:
            fields[name] = first([Found(page.values.date(found.value), found.evidence)])
    return {
        name: found or _by_class(page, page.visible.body, name) for name, found in fields.items()
    }


def _by_class(page: ScrapedPage, root: Element, name: str) -> Found | None:
    word = _CLASSES.get(name)
    if word is None:
        return None
    named = root.select(f"[class*={word} i]:not(:has(div, p, li))")
    texts = (line_of(each) for each in named[:5] if not page.visible.is_elsewhere(each))
    return first(Found(text, f"shown as its {word}") for text in texts if len(text) <= _A_LINE)


def _salary(page: ScrapedPage, said: Found | None) -> FoundFields:
    """Read a text such as "£30k - 35k a year". One without a currency's sign gives nothing."""
    if said is None:
        return {}
    text, evidence = said
    span, number = next(price_spans(text), None), NUMBER.search(text)
    if not (span and number):
        return {}
    # A number before the price counts only if it starts a range, as in "30 - 35 €".
    if not _RANGE.search(text[number.end() : span[0]]):
        number = NUMBER.search(text, span[0]) or number
    low, high = _amounts(page, number[0], text[number.end() :])
    fields = {
        "baseSalary": Found(low, evidence),
        "baseSalaryMax": Found(high, evidence),
        "salaryPeriod": Found(_period_in(text), evidence),
        "currency": currency_of(sign_in(text[span[0] : span[1]]), page.url, page.language),
    }
    return {name: found for name, found in fields.items() if first([found])}


def _amounts(page: ScrapedPage, number: str, rest: str) -> list[Decimal | str | None]:
    """Return the two ends of a range. A "k" after either one multiplies both."""
    to = _TO.match(re.sub(r"^\s*[€$£]", "", rest))
    assert to  # Every part of the pattern is optional.
    scale = 1000 if to[1] or to[3] else 1
    ends = (page.values.price(f"${each}") if each else None for each in (number, to[2]))
    return [decimal_text(end * scale) if end else end for end in ends]


def _period_in(text: str) -> str | None:
    return next((name for name, words in _PERIODS.items() if re.search(words, text, re.I)), None)


def _declared(page: ScrapedPage, thing: Thing, *, with_url: bool) -> FoundFields:
    data, part = thing.data, partial(_part, page)

    def read(value: Any, key: str, kind: FieldType = FieldType.TEXT) -> Found | None:
        typed = page.values.typed(text_in(value), kind, is_declared=True)
        return first([Found(typed if typed != "0.00" else None, f"{thing.syntax} {key}")])

    pay = data.get("baseSalary")
    amount = part(pay, "value") or pay
    unit = text_in(part(amount, "unitText") or part(pay, "unitText"))
    identifier = part(data.get("identifier"), "value") or data.get("identifier")
    return {
        "url": read(data.get("url"), "url", FieldType.URL) if with_url else None,
        "jobTitle": read(data.get("title") or data.get("name"), "title"),
        "hiringOrganization": read(part(data, "hiringOrganization"), "hiringOrganization"),
        "jobLocation": read(_location(page, data), "jobLocation"),
        "employmentType": read(data.get("employmentType"), "employmentType"),
        "baseSalary": read(part(amount, "minValue") or amount, "baseSalary", FieldType.PRICE),
        "baseSalaryMax": read(part(amount, "maxValue"), "baseSalary", FieldType.PRICE),
        "currency": read(part(pay, "currency") or data.get("salaryCurrency"), "baseSalary"),
        "salaryPeriod": read(_period_in(unit), "baseSalary"),
        "datePublished": read(data.get("datePosted"), "datePosted", FieldType.DATE),
        "validThrough": read(data.get("validThrough"), "validThrough", FieldType.DATE),
        "requisitionId": read(identifier, "identifier"),
        "description": read(data.get("description"), "description"),
    }


def _location(page: ScrapedPage, job: dict[str, Any]) -> Any:
    """Return "Leeds, GB" from an address's parts, or else what is declared, or else "Remote"."""
    address = _part(page, job.get("jobLocation"), "address")
    steps = ("addressLocality", "addressRegion", "addressCountry")
    place = ", ".join(filter(None, (text_in(_part(page, address, step)) for step in steps)))
    remote = "Remote" if "TELECOMMUTE" in text_in(job.get("jobLocationType")) else ""
    return place or address or job.get("jobLocation") or remote


def _part(page: ScrapedPage, holder: Any, key: str) -> Any:
    """Return a property of an object, or of the first of several."""
    one = page.declared.resolved(next(iter(listed(holder)), None))
    return page.declared.resolved(one.get(key)) if isinstance(one, dict) else None


def _card(page: ScrapedPage, card: Element) -> FoundFields:
    url = page.values.typed(link_of(card) or "", FieldType.URL)
    return {
        "url": first([Found(url, f"listed on {page.url}")]),
        "jobTitle": first([name_of(card), Found(line_of(card), "shown in its card")]),
        "hiringOrganization": _by_class(page, card, "hiringOrganization"),
        "jobLocation": _by_class(page, card, "jobLocation"),
        **_salary(page, Found(line_of(card), "shown in its card")),
    }
