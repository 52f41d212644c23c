"""The cards of a list of jobs.

Like texts of like cards make a column. A column is judged as a whole, so one of titles is known by
the roles that many of them name, and gives the titles that name none too. In a language or a trade
whose roles are unknown, the cards' links and other texts have to show that they are of postings.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element

from occam_crawler.page.card_links import href_of, leads_to_no_page
from occam_crawler.page.cards import kind_of
from occam_crawler.page.repeated_cards import repeated_cards
from occam_crawler.page.texts import clean, line_of, names_of, parent_of, short_text, texts_in
from occam_crawler.records.jobs import job_words
from occam_crawler.records.jobs.card_signs import MOST, SAMPLE, CardSigns, lines_in
from occam_crawler.records.jobs.mentions import HEADINGS, LONGEST
from occam_crawler.records.jobs.salaries import salary_in
from occam_crawler.records.schema import FieldType, Found, FoundFields
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.parsing import host_of

_SHOWN = "shown in its card"
_HEADINGS = ", ".join(HEADINGS)
_EMPHASIS = ("b", "em", "mark", "strong", "i")
_OF_A_COMPANY = re.compile(
    r"(?i)/(compan(y|ies)|cmp|employers?|organi[sz]ations?|unternehmen|firm(a|en)|entreprises?"
    r"|empresas?|recruiters?)([-_]profile)?/[^/]+(/(jobs/?)?)?($|[?#])"
)
_NAMED_EMPLOYER = re.compile(r"(?i)company|employer|organi[sz]ation|advertiser|firma")
_NAMED_PLACE = re.compile(r"(?i)location|city|standort")
_NAMED_TITLE = re.compile(r"(?i)title|position")
_TOWN_AND_STATE = re.compile(r"[a-z], [A-Z]{2}\b")
_FOLDER = re.compile(r"(?s)^((?:https?://[^/]+)?/?[^/?\d]*).*")
_COUNTED = re.compile(r"\(\d[\d,.]*\)$")
_MANY = 0.3
"""A share of a list's cards, set by judgement."""
_A_LINE, _A_CARD = 80, 400
"""In characters."""


class _Cell(NamedTuple):
    text: str
    element: Element


_Column = dict[Element, _Cell]
"""By the card."""


class JobCard(NamedTuple):
    element: Element
    url: str
    title: str
    employer: str | None
    place: str | None

    def fields(self, page: ScrapedPage) -> FoundFields:
        lines = [text for text in lines_in(self.element) if text != self.title]
        kind = next(filter(job_words.EMPLOYMENT_TYPE.match, lines), None)
        salaries = (salary_in(page, text) for text in lines if len(text) <= _A_LINE)
        salary = next(filter(None, salaries), None)
        values = {
            "jobTitle": self.title,
            "hiringOrganization": self.employer,
            "jobLocation": self.place,
            "employmentType": kind,
        }
        return {
            "url": Found(self.url, f"listed on {page.url}"),
            **{name: Found(value, _SHOWN) for name, value in values.items() if value},
            **(salary.fields if salary else {}),
        }


def job_cards(page: ScrapedPage, *, is_of_jobs: bool, is_a_list: bool) -> list[JobCard]:
    """Return the page's largest group of cards that each name a job and link to its posting.

    Unless the page `is_of_jobs` by its title or URL, the links have to say that they are to jobs.
    Only where it `is_a_list` of jobs by its heading may the titles name no known role.
    """
    visible = page.visible
    repeated = repeated_cards(visible)
    if cards := _largest(_with_roles(page, group, is_of_jobs) for group in repeated):
        return cards
    links = [
        link
        for link in visible.body.select("a[href]:not(nav *, footer *)")
        if _leads_to_a_job(href_of(link), page) or (is_of_jobs and job_words.ROLE.are_in(link.text))
    ]
    around = visible.cards.around(links)
    cards = _largest(_with_roles(page, group, is_of_jobs) for group in around)
    if is_a_list and not cards:
        cards = _largest(_without_roles(page, group) for group in (*repeated, *around))
    return cards or list(islice(_lone_cards(page, links), 1))


def _largest(lists: Iterable[list[JobCard]]) -> list[JobCard]:
    return max(lists, key=len, default=[])


def _with_their_rows(cards: list[Element]) -> list[Element]:
    """Widen bare links to the rows of their table, or to the items of their list."""
    if any(len(texts_in(card)) > 1 for card in cards):
        return cards
    rows = list(dict.fromkeys(card.closest("tr, li") or card for card in cards))
    return rows if len(rows) > 1 else cards


def _lone_cards(page: ScrapedPage, links: Sequence[Element]) -> Iterator[JobCard]:
    """Yield each item that is not repeated, but whose title names a role and leads to a job."""
    for link in links:
        title, card = line_of(link), _item_titled_by(link)
        if card is None or page.visible.cards.holds_the_page(card) or not _is_a_role(title):
            continue
        url = _posting_url(page, card, link)
        if url and _leads_to_a_job(url, page) and not CardSigns({card: url}).are_of_other_things:
            yield JobCard(card, url, title, None, None)


def _item_titled_by(link: Element) -> Element | None:
    heading = link.closest(_HEADINGS)
    item = link.closest("li, article, tr") or parent_of(heading or link)
    is_titled = short_text(item, _A_CARD) and (heading or line_of(item).startswith(line_of(link)))
    return item if is_titled else None


def _is_a_role(text: str) -> bool:
    is_other = _names_no_job(text) or job_words.CONTROL.are_in(text)
    return job_words.ROLE.are_in(text) and not is_other


def _with_roles(page: ScrapedPage, group: list[Element], is_of_jobs: bool) -> list[JobCard]:
    """Return a group's cards if many of their titles name a role."""
    group = _with_their_rows(group)
    if not job_words.ROLE.are_in(" ".join(line_of(card)[:LONGEST] for card in group[:SAMPLE])):
        return []
    columns = _columns_of(group)
    titles = max(columns, key=_worth_as_titles, default={})
    if not _worth_as_titles(titles):
        return []
    urls = _urls_of(page, titles)
    if not (_lead_to_postings([*urls.values()], page) or (is_of_jobs and _are_titles(titles))):
        return []
    return [] if CardSigns(urls).are_of_other_things else _cards_of(columns, titles, urls)


def _without_roles(page: ScrapedPage, group: list[Element]) -> list[JobCard]:
    """Return a group's cards if they lead to numbered postings, or state terms and places."""
    if group[0].closest("nav, footer"):
        return []
    columns = _columns_of(_with_their_rows(group))
    likely = [each for each in columns if _may_be_titles(each)]
    headed = (each for each in likely if _share(each, _is_in_a_heading) >= MOST)
    titles = next(chain(headed, likely), {})
    urls = _urls_of(page, titles)
    signs = CardSigns(urls)
    are_postings = signs.lead_to_numbered_postings or (signs.state_terms and signs.name_places)
    return (
        _cards_of(columns, titles, urls) if are_postings and not signs.are_of_other_things else []
    )


def _may_be_titles(column: _Column) -> bool:
    """Say whether a column has linked or headed texts that differ, and are nothing else known."""
    if len({cell.text for cell in column.values()}) < MOST * len(column):
        return False
    if _share(column, lambda cell: cell.element.closest(f"a, {_HEADINGS}")) < MOST:
        return False
    return _share(column, _is_something_else) < _MANY


def _is_something_else(cell: _Cell) -> bool:
    kinds = (job_words.PLACE, job_words.FIELD_OF_WORK, job_words.EMPLOYMENT_TYPE, job_words.CONTROL)
    if any(kind.match(cell.text) for kind in kinds) or cell.text[0].isdigit():
        return True
    is_a_place = _NAMED_PLACE.search(names_of(cell.element))
    return bool(is_a_place) or _is_no_title(cell) or _is_an_employer(cell)


def _is_in_a_heading(cell: _Cell) -> bool:
    return cell.element.closest(_HEADINGS) is not None


def _urls_of(page: ScrapedPage, titles: _Column) -> dict[Element, str]:
    return {card: _posting_url(page, card, cell.element) for card, cell in titles.items()}


def _cards_of(
    columns: Sequence[_Column], titles: _Column, urls: dict[Element, str]
) -> list[JobCard]:
    employers, places = _employers_and_places([each for each in columns if each is not titles])
    cards = {
        urls[card]: JobCard(card, urls[card], _uncut(cell), employers.get(card), places.get(card))
        for card, cell in titles.items()
        if urls[card] and not _names_no_job(cell.text)
    }
    return list(cards.values()) if len(cards) > 1 else []


def _posting_url(page: ScrapedPage, card: Element, title: Element) -> str:
    url = page.values.typed(_link_to_posting(card, title), FieldType.URL)
    return url if url and url != page.url else ""


def _employers_and_places(columns: Sequence[_Column]) -> list[dict[Element, str]]:
    places = _best_column(columns, _is_a_place)
    employers = _best_column([each for each in columns if each is not places], _is_an_employer)
    place_of = {card: cell.text for card, cell in places.items()}
    employer_of = {
        card: cell.text.removesuffix(f" - {place_of.get(card)}") for card, cell in employers.items()
    }
    return [employer_of, place_of]


def _columns_of(cards: Sequence[Element]) -> list[_Column]:
    """Group the cards' short texts by their markup, and by their rank among those like them."""
    columns: dict[Hashable, _Column] = defaultdict(dict)
    for card in cards:
        ranks: Counter[Hashable] = Counter()
        for cell in _cells_in(card):
            parent = parent_of(cell.element)
            kind = (
                kind_of(cell.element),
                None if card in (parent, cell.element) else kind_of(parent),
            )
            ranks[kind] += 1
            columns[kind, ranks[kind]][card] = cell
    return [column for column in columns.values() if len(column) > max(1, _MANY * len(cards))]


def _cells_in(card: Element) -> Iterator[_Cell]:
    """Yield each short text. One in which a search has marked some words is still one."""
    seen = set()
    for node in texts_in(card):
        element = parent_of(node)
        if element.tag in _EMPHASIS and _is_running_text(parent_of(element)):
            element = parent_of(element)
        if element in seen or element.closest("button"):
            continue
        is_running = _is_running_text(element)
        if is_running:
            seen.add(element)
        text = (line_of(element) if is_running else clean(node.data)).strip(" ,|·•–-")
        if len(text) <= LONGEST and any(map(str.isalpha, text)):
            yield _Cell(text, element)


def _is_running_text(element: Element) -> bool:
    is_title = element.tag in ("a", *HEADINGS)
    return is_title and all(each.tag in _EMPHASIS for each in element.select("*"))


def _share(column: _Column, test: Callable[[_Cell], object]) -> float:
    cells = list(column.values())[:SAMPLE]
    return sum(bool(test(cell)) for cell in cells) / max(1, len(cells))


def _worth_as_titles(column: _Column) -> float:
    """Return 0 for a column of companies, categories, articles or summaries."""
    roles = _share(column, lambda cell: job_words.ROLE.are_in(cell.text))
    if roles < _MANY or _share(column, _is_no_title) >= _MANY:
        return 0.0
    return len(column) * (roles + _share(column, _is_prominent))


def _is_no_title(cell: _Cell) -> bool:
    is_prose = cell.text.endswith((".", "?")) and not _is_prominent(cell)
    is_article = job_words.EDITORIAL.pattern.match(cell.text.lower()) or cell.text.endswith("?")
    return bool(is_prose or is_article or _names_no_job(cell.text) or _is_named_employer(cell))


def _names_no_job(text: str) -> bool:
    """Say whether a text is like "Nurse jobs" or "Nurse (12)", which lead to further lists."""
    is_of_pay = text.lower().endswith(("salary", "salaries"))
    return bool(is_of_pay or job_words.MANY_JOBS.are_in(text) or _COUNTED.search(text))


def _is_prominent(cell: _Cell) -> bool:
    is_named = _NAMED_TITLE.search(names_of(cell.element))
    return bool(is_named or cell.element.closest(_HEADINGS) or cell.element.tag == "a")


def _leads_to_a_job(href: str, page: ScrapedPage) -> bool:
    """A board's host has a word such as "jobs" in all of its links, so that says nothing."""
    return job_words.JOBS.are_in(href.replace(host_of(page.url), "").replace("_", " "))


def _lead_to_postings(hrefs: Sequence[str], page: ScrapedPage) -> bool:
    """Say whether most links are to jobs, and lie side by side as a site's sections do not."""
    to_jobs = [href for href in hrefs if _leads_to_a_job(href, page)]
    folders = Counter(_FOLDER.sub(r"\1", href) for href in to_jobs)
    return len(to_jobs) >= MOST * len(hrefs) and max(folders.values(), default=0) > 1


def _are_titles(titles: _Column) -> bool:
    """A team's cards name roles too, but under each person's name."""
    roles = sum(job_words.ROLE.are_in(cell.text) for cell in titles.values())
    return (
        roles >= max(2, len(titles) / 2.5)
        and _share(titles, lambda cell: cell.element.closest(f"a, {_HEADINGS}")) >= MOST
    )


def _link_to_posting(card: Element, title: Element) -> str:
    """Return the title's link, or else the card's likeliest one. A company's is never taken."""
    own = title.closest("a[href]")
    hrefs = [href_of(link) for link in ([own] if own else card.select("a[href]"))]
    hrefs = [each for each in hrefs if not (leads_to_no_page(each) or _OF_A_COMPANY.search(each))]
    hrefs = [each for each in hrefs if not each.startswith(("mailto:", "tel:"))]
    words = set(re.findall(r"\w+", title.text.lower()))

    def likeness(href: str) -> tuple[int, bool, bool]:
        shared = words.intersection(re.findall(r"[^\W_]+", href.lower()))
        return len(shared), any(map(str.isdigit, href)), job_words.JOBS.are_in(href)

    return max(hrefs, key=likeness, default="")


def _uncut(cell: _Cell) -> str:
    whole = clean(cell.element.attr("title") or "")
    is_cut = cell.text.endswith(("...", "…")) and whole.startswith(cell.text.rstrip(".… "))
    return whole if is_cut else cell.text


def _best_column(columns: Sequence[_Column], test: Callable[[_Cell], bool]) -> _Column:
    short = [each for each in columns if _share(each, _may_be_a_fact) >= MOST]
    best = max(short, key=lambda column: len(column) * _share(column, test), default={})
    return best if _share(best, test) >= _MANY else {}


def _may_be_a_fact(cell: _Cell) -> bool:
    is_label = job_words.PLACE_LABEL.match(cell.text.rstrip(":")) or cell.text.endswith(":")
    is_several = re.search(r" [|·•–-] ", cell.text)
    is_control = job_words.CONTROL.are_in(cell.text) and not job_words.PLACE.are_in(cell.text)
    return len(cell.text) <= _A_LINE and not (is_label or is_several or is_control)


def _is_a_place(cell: _Cell) -> bool:
    if _is_named_employer(cell) and not _NAMED_PLACE.search(names_of(cell.element)):
        return False
    if _NAMED_PLACE.search(_names_of(cell)) or _TOWN_AND_STATE.search(cell.text):
        return True
    if job_words.PLACE_LABEL.match(_label_before(cell.element)):
        return True
    return job_words.PLACE.are_in(cell.text) and not job_words.LEGAL_FORM.are_in(cell.text)


def _label_before(element: Element) -> str:
    before = (each for each in element.previous_siblings if isinstance(each, Element))
    return "".join(short_text(each, _A_LINE) or "" for each in islice(before, 1)).rstrip(" :：")


def _is_an_employer(cell: _Cell) -> bool:
    if job_words.EMPLOYER_LABEL.match(_label_before(cell.element)):
        return True
    return _is_named_employer(cell) or job_words.LEGAL_FORM.are_in(cell.text)


def _is_named_employer(cell: _Cell) -> bool:
    is_linked = _OF_A_COMPANY.search(href_of(cell.element))
    return bool(is_linked or _NAMED_EMPLOYER.search(_names_of(cell)))


def _names_of(cell: _Cell) -> str:
    """Return what the markup calls a cell, and its column's header if it is in a table."""
    parent = parent_of(cell.element)
    is_alone = line_of(parent) == cell.text
    return f"{names_of(cell.element)} {names_of(parent) * is_alone} {_header_over(cell.element)}"


def _header_over(element: Element) -> str:
    cell, table = element.closest("td"), element.closest("table")
    first = table.select_one("tr:has(th):not(:has(td))") if table else None
    if cell is None or first is None:
        return ""
    rank = sum(isinstance(each, Element) for each in cell.previous_siblings)
    return "".join(each.text for each in first.select("th")[rank : rank + 1])
