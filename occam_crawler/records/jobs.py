"""The `job` schema."""

import re
from typing import Any

from turbohtml import Element

from occam_crawler.page.cards import link_of
from occam_crawler.page.declared import Thing, listed
from occam_crawler.page.prices import price_spans
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import likeness
from occam_crawler.records.currencies import currency_of, sign_in
from occam_crawler.records.schema import FieldType, Found, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values import NUMBER, decimal_text, text_in
from occam_crawler.records.visible_values import labelled, name_of

Fields = dict[str, Found | None]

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
_CLASSES = {"hiringOrganization": "company", "jobLocation": "location"}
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
_A_LINE = 120


def jobs(page: ScrapedPage, markdown: str | None) -> list[Fields]:
    things = page.declared.of_type("JobPosting")
    title = (
        line_of(page.visible.heading) if page.visible.heading else page.metadata["headline"] or ""
    )
    own = [t for t in things if likeness(text_in(t.data.get("title")), title) >= 0.6]
    if len(things) > 1 and not own:
        return [_declared(page, thing, with_url=True) for thing in things]
    fields = _labelled(page)
    signs = sum(map(bool, fields.values())) + bool(_OF_JOBS.search(page.url))
    can_apply = any(
        _APPLY.search(e.text[:_A_LINE]) for e in page.visible.body.select("a, button, h2, h3")
    )
    links = [
        a for a in page.visible.body.select("a[href]") if _OF_JOBS.search(a.attr("href") or "")
    ]
    cards = page.visible.main_list(
        [a.closest("li, tr, article, [class*=job i]:not(a)") or a for a in links]
    )
    is_list = len(cards) > 1 and _OF_JOBS.search(f"{title} ") and not own
    if not things and (is_list or signs < 3 - can_apply):
        return [_card(page, card) for card in cards] if is_list else []
    declared = _declared(page, (own or things)[0], with_url=False) if things else {}
    fields |= {
        "jobTitle": Found(title, "the heading"),
        "description": Found(markdown, "the main content"),
    }
    # A salary that is shown overrules one that is declared.
    strongest = _salary(page, fields.pop("salary"))
    return [
        {name: first([declared.get(name), fields.get(name)]) for name in {*declared, *fields}}
        | strongest
    ]


def _labelled(page: ScrapedPage) -> Fields:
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
    word = _CLASSES.get(name, name if name == "salary" else "")
    named = root.select(f"[class*={word} i]:not(:has(div, p, li))") if word else []
    texts = (line_of(each) for each in named[:5] if not page.visible.is_elsewhere(each))
    return first(Found(text, f"shown as its {word}") for text in texts if len(text) <= _A_LINE)


def _salary(page: ScrapedPage, said: Found | None) -> Fields:
    span = said and next(price_spans(said.value), None)
    if not (said and span and (number := NUMBER.search(said.value))):
        return {}
    text, evidence = said.value, said.evidence
    if re.search(r"[-–]|to|bis", text[number.end() : span[0]]) is None:
        number = NUMBER.search(text, span[0]) or number
    rest = _TO.match(re.sub(r"^\s*[€$£]", "", text[number.end() :]))
    assert rest
    scale = 1000 if rest[1] or rest[3] else 1
    low, high = (page.values.price(f"${each}") if each else None for each in (number[0], rest[2]))
    period = next((name for name, words in _PERIODS.items() if re.search(words, text, re.I)), None)
    fields = {
        "baseSalary": Found(low and decimal_text(low * scale), evidence),
        "baseSalaryMax": Found(high and decimal_text(high * scale), evidence),
        "salaryPeriod": Found(period, evidence),
        "currency": currency_of(sign_in(text[span[0] : span[1]]), page.url, page.language),
    }
    return {name: found for name, found in fields.items() if first([found])}


def _declared(page: ScrapedPage, thing: Thing, *, with_url: bool) -> Fields:
    data = thing.data

    def part(holder: Any, key: str) -> Any:
        one = page.declared.resolved(next(iter(listed(holder)), None))
        return page.declared.resolved(one.get(key)) if isinstance(one, dict) else None

    def read(value: Any, key: str, kind: FieldType = FieldType.TEXT) -> Found | None:
        typed = page.values.typed(text_in(value), kind, is_declared=True)
        return first([Found(typed if typed != "0.00" else None, f"{thing.syntax} {key}")])

    pay, address = data.get("baseSalary"), part(data.get("jobLocation"), "address")
    amount = part(pay, "value") or pay
    steps = ("addressLocality", "addressRegion", "addressCountry")
    place = ", ".join(filter(None, (text_in(part(address, step)) for step in steps)))
    remote = "Remote" * ("TELECOMMUTE" in text_in(data.get("jobLocationType")))
    unit = text_in(part(amount, "unitText") or part(pay, "unitText")).lower()
    identifier = part(data.get("identifier"), "value") or data.get("identifier")
    return {
        "url": read(data.get("url"), "url", FieldType.URL) if with_url else None,
        "jobTitle": read(data.get("title") or data.get("name"), "title"),
        "hiringOrganization": read(part(data, "hiringOrganization"), "hiringOrganization"),
        "jobLocation": read(place or address or data.get("jobLocation") or remote, "jobLocation"),
        "employmentType": read(data.get("employmentType"), "employmentType"),
        "baseSalary": read(part(amount, "minValue") or amount, "baseSalary", FieldType.PRICE),
        "baseSalaryMax": read(part(amount, "maxValue"), "baseSalary", FieldType.PRICE),
        "currency": read(part(pay, "currency") or data.get("salaryCurrency"), "baseSalary"),
        "salaryPeriod": read(
            next((p for p, w in _PERIODS.items() if re.search(w, unit)), ""), "baseSalary"
        ),
        "datePublished": read(data.get("datePosted"), "datePosted", FieldType.DATE),
        "validThrough": read(data.get("validThrough"), "validThrough", FieldType.DATE),
        "requisitionId": read(identifier, "identifier"),
        "description": read(data.get("description"), "description"),
    }


def _card(page: ScrapedPage, card: Element) -> Fields:
    url = page.values.typed(link_of(card) or "", FieldType.URL)
    return {
        "url": first([Found(url, f"listed on {page.url}")]),
        "jobTitle": first([name_of(card), Found(line_of(card), "shown in its card")]),
        **{name: _by_class(page, card, name) for name in _CLASSES},
        **_salary(page, Found(line_of(card), "shown in its card")),
    }
