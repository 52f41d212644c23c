"""The records of a page that lists jobs."""

from collections import defaultdict, deque
from collections.abc import Sequence

from occam_crawler.page.heading_ids import letters_of
from occam_crawler.page.texts import line_of
from occam_crawler.records.jobs import job_words
from occam_crawler.records.jobs.cards import JobCard
from occam_crawler.records.jobs.declared import DeclaredJob
from occam_crawler.records.jobs.pages import MAINLY_A_LIST, JobPage
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage

_A_NAME = 7
"""The most words in a heading that names a list, and is not an article's headline."""


def listed_jobs(page: JobPage, declared: Sequence[DeclaredJob]) -> list[FoundFields]:
    """Return the declared postings, and then those that have only a card."""
    cards = _Cards(page.cards if declared or _is_a_list(page) else [])
    links = {} if all(job.url for job in declared) else _links_by_text(page.page)
    records = []
    for job in _distinct(declared):
        card = cards.take(job)
        shown = card.fields(page.page) if card else {"url": links.get(letters_of(job.title))}
        records.append(shown | _values_of(job))
    return [*records, *(card.fields(page.page) for card in cards.left.values())]


class _Cards:
    """A list's cards, each of which can be matched with one declared posting."""

    def __init__(self, cards: Sequence[JobCard]) -> None:
        self.left = {card.url: card for card in cards}
        self._by_title: dict[str, deque[str]] = defaultdict(deque)
        for card in cards:
            self._by_title[letters_of(card.title)].append(card.url)

    def take(self, job: DeclaredJob) -> JobCard | None:
        """Remove and return the card with a posting's URL, or else the first with its title."""
        card = self.left.pop(job.url.value, None) if job.url else None
        urls = self._by_title[letters_of(job.title)]
        while card is None and urls:
            card = self.left.pop(urls.popleft(), None)
        return card


def _distinct(declared: Sequence[DeclaredJob]) -> list[DeclaredJob]:
    """A posting may be declared both as JSON-LD and as microdata."""
    by_key: dict[object, DeclaredJob] = {}
    for job in declared:
        by_key.setdefault((job.url.value, job.title) if job.url else job, job)
    return list(by_key.values())


def _values_of(job: DeclaredJob) -> FoundFields:
    """Its salary replaces all of a card's, so that the two are not mixed."""
    salary = job.salary
    said = {name: found for name, found in (job.fields | {"url": job.url}).items() if found}
    return {**said, **(salary.fields if salary else {})}


def _is_a_list(page: JobPage) -> bool:
    """The jobs beside an article, or under a posting that has closed, are not the page's own."""
    is_a_headline = len(page.heading.split()) > _A_NAME or job_words.EDITORIAL.are_in(page.heading)
    if page.is_headed_as_a_list:
        return not is_a_headline or page.cards_share >= MAINLY_A_LIST / 2
    if page.cards_share < MAINLY_A_LIST or len(page.cards) == 1:
        return False
    return not (job_words.ROLE.are_in(page.heading) and page.cards_are_called_others)


def _links_by_text(page: ScrapedPage) -> dict[str, Found | None]:
    links = reversed(page.visible.body.select("a[href]"))
    urls = {
        letters_of(line_of(link)): page.values.typed(link.attr("href") or "", FieldType.URL)
        for link in links
    }
    return {text: first([Found(url, f"listed on {page.url}")]) for text, url in urls.items()}
