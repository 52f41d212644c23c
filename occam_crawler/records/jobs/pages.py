"""A page that may be one job's posting, and the model that says whether it is."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from turbohtml import Element

from occam_crawler.page.heading_ids import letters_of
from occam_crawler.page.texts import line_of, parent_of, short_text
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.jobs import job_words
from occam_crawler.records.jobs.cards import JobCard, job_cards
from occam_crawler.records.jobs.choices import employer_and_place_among, title_among
from occam_crawler.records.jobs.declared import DeclaredJob
from occam_crawler.records.jobs.features import JobCandidates
from occam_crawler.records.jobs.mentions import HEADINGS
from occam_crawler.records.schema import Found
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.parsing import path_of

_FACTS = (
    *(job_words.EMPLOYER_LABEL, job_words.PLACE_LABEL, job_words.TYPE_LABEL, job_words.PAY),
    *(job_words.CLOSING_LABEL, job_words.ID_LABEL),
)
_SIGNS = (
    *("can_apply", "sections", "hiring", "facts", "shows_type", "url_of_jobs", "title_of_jobs"),
    *("role", "many_jobs", "editorial", "cards", "cards_share", "has_title", "is_long"),
    *("title_is_headline", "labels_pay", "can_buy"),
)
POSTING = Chooser("job_posting", _SIGNS)
LIKELY_A_POSTING = 0.4
"""It made the fewest errors on the real pages, in cross-validation."""
MAINLY_A_LIST = 0.5
"""Of `cards_share`."""

_A_LABEL = 45
"""The most characters in a label or a section's heading."""
_MOST_IN_A_SECTION = 50
"""The elements side by side under one heading. It bounds the work."""
_A_BUTTON = 5
"""In words."""
_MOST_CHARACTERS = 15_000
"""Few postings say more, and many articles do."""
_LINKS_TO_JOBS = "a[href*=job i], a[href*=vacan i], a[href*=career i], a[href*=stellen i]"
_LINKS = "a, button, input[type=submit], h2, h3, h4"


class JobPage:
    def __init__(self, page: ScrapedPage) -> None:
        self.page = page

    @cached_property
    def heading(self) -> str:
        heading = self.page.visible.heading
        return line_of(heading) if heading else self.page.metadata["headline"] or ""

    @cached_property
    def is_about_jobs(self) -> bool:
        """A cheap test that every posting and list passes, and that spares most other pages."""
        if self._is_named_for_jobs or job_words.JOBS.are_in(self.page.url):
            return True
        if job_words.ROLE.are_in(f"{self.heading} {self.page.title}") or self._ways_to_apply:
            return True
        body = self.page.visible.body
        headings = " | ".join(each.text for each in body.select("h2, h3, h4"))
        return len(body.select(_LINKS_TO_JOBS)) > 2 or job_words.SECTION.are_in(headings)

    @cached_property
    def is_headed_as_a_list(self) -> bool:
        """Whether its heading is like "Nurse jobs in Leeds". A card's title is not its heading."""
        if job_words.MANY_JOBS.are_in(self.heading):
            return True
        headline = self.page.metadata["headline"] or ""
        heading = self.page.visible.heading
        return bool(heading and heading.select_one("a")) and job_words.MANY_JOBS.are_in(headline)

    @cached_property
    def cards(self) -> list[JobCard]:
        is_of_jobs = self._is_named_for_jobs or self._has_url_of_jobs
        return job_cards(self.page, is_of_jobs=is_of_jobs, is_a_list=self.is_headed_as_a_list)

    def has_card_of(self, job: DeclaredJob) -> bool:
        keys = (job.url and job.url.value, letters_of(job.title))
        return not self._urls_and_titles.isdisjoint(keys)

    @cached_property
    def _urls_and_titles(self) -> set[str]:
        return {key for card in self.cards for key in (card.url, letters_of(card.title))}

    @cached_property
    def own(self) -> VisiblePage:
        """The page without the other jobs that it shows."""
        cards = (card.element for card in self.cards)
        return self.page.visible.apart_from([*cards, *self._others])

    @cached_property
    def candidates(self) -> JobCandidates:
        return JobCandidates(self.page, self.own)

    @cached_property
    def is_one_posting(self) -> bool:
        """The model decides, unless the page is plainly a list, or names no job at all."""
        is_mainly_a_list = len(self.cards) > 1 and self.cards_share >= MAINLY_A_LIST
        if is_mainly_a_list and self._is_titled_as_a_list and not self.cards_are_called_others:
            return False
        if not (self.title or self._is_named_for_jobs or self._has_url_of_jobs):
            return False
        return POSTING.chances([self.signs])[0] >= LIKELY_A_POSTING

    @property
    def _is_titled_as_a_list(self) -> bool:
        """A posting may have a title of its own under a banner such as "Careers"."""
        if not self.is_headed_as_a_list or self.title is None:
            return self.is_headed_as_a_list
        title = self.title.value
        if title in self.heading or job_words.MANY_JOBS.are_in(title):
            return True
        return self.cards_share >= MAINLY_A_LIST and not job_words.ROLE.are_in(title)

    @cached_property
    def title(self) -> Found | None:
        return title_among(self.candidates.for_title())

    def employer_and_place(self, title: str) -> tuple[Found | None, Found | None]:
        return employer_and_place_among(self.candidates.around(title, self.place_of(title)))

    def place_of(self, title: str) -> int:
        """Return where a title is shown, as a place among the page's texts. A heading is best."""
        own, wanted = self.own, letters_of(title)
        if wanted in letters_of(self.heading) and own.heading:
            return own.start
        same = (node for node in own.texts if letters_of(node.data) == wanted)
        nodes = [node for node in same if not own.is_elsewhere(parent_of(node))]
        headings = [node for node in nodes if parent_of(node).closest(", ".join(HEADINGS))]
        return own.places[(headings or nodes)[0]] if nodes else own.start

    @cached_property
    def cards_are_called_others(self) -> bool:
        """Whether they are under a heading such as "Similar jobs", or in a box so named."""
        others = self.page.visible.apart_from(self._others)
        return all(others.is_elsewhere(card.element) for card in self.cards)

    @cached_property
    def _others(self) -> list[Element]:
        return list(_under_headings_of_others(self.page.visible))

    @cached_property
    def own_texts(self) -> list[str]:
        """What it says itself, without its links."""
        nodes = (node for node in self.own.texts if not self.own.is_elsewhere(parent_of(node)))
        return [node.data.strip() for node in nodes if not parent_of(node).closest("a, option")]

    @cached_property
    def cards_share(self) -> float:
        """The cards' share of what they and the page's other sentences say."""
        in_cards = sum(len(line_of(card.element)) for card in self.cards)
        in_prose = sum(len(text) for text in self.own_texts if len(text) > _A_LABEL)
        return in_cards / max(1, in_cards + in_prose)

    @property
    def signs(self) -> Features:
        """What tells a posting from a list, a careers page and an article about work."""
        labels = [text.partition(":")[0] for text in self.own_texts]
        labels = [each for each in dict.fromkeys(labels) if len(each) <= _A_LABEL]
        prose = " ".join(self.own_texts)[:_MOST_CHARACTERS]
        name = self.title.value if self.title else self.heading
        numbers = (
            any(not self.own.is_elsewhere(each) for each in self._ways_to_apply),
            min(4, len(set(job_words.SECTION.found_in(" | ".join(labels))))),
            min(5, len(set(job_words.HIRING.found_in(prose)))),
            min(3, sum(any(map(kind.match, labels)) for kind in _FACTS)),
            job_words.EMPLOYMENT_TYPE.are_in(" | ".join(labels)),
            self._has_url_of_jobs,
            self._is_named_for_jobs,
            job_words.ROLE.are_in(name),
            self._is_titled_as_a_list,
            job_words.EDITORIAL.are_in(f"{self.heading} {path_of(self.page.url)}"),
            min(4, len(self.cards) // 2),
            int(4 * self.cards_share),
            self.title is not None,
            len(prose) == _MOST_CHARACTERS,
            letters_of(name) in letters_of(f"{self.heading} {self.page.title}"),
            any(map(job_words.PAY.match, labels)),
            job_words.BUYING.are_in(" | ".join(self._controls.values())),
        )
        counts = zip(_SIGNS, map(int, numbers), strict=True)
        words = [f"{sign}:{level}" for sign, count in counts for level in range(count)]
        # Each sign also has a weight of its own on a page whose URL is of jobs, and on any other.
        in_context = [f"{word} {self._has_url_of_jobs}" for word in words]
        return Features(tuple(map(float, numbers)), [*words, *in_context])

    @cached_property
    def _is_named_for_jobs(self) -> bool:
        names = f"{self.heading} {self.page.title}"
        return job_words.JOBS.are_in(names) or self.is_headed_as_a_list

    @cached_property
    def _has_url_of_jobs(self) -> bool:
        return job_words.JOBS.are_in(self.page.url.replace("_", " "))

    @cached_property
    def _controls(self) -> dict[Element, str]:
        """The links, buttons and lesser headings that have a short label."""
        texts = {
            each: each.attr("value") or each.text for each in self.page.visible.body.select(_LINKS)
        }
        return {
            each: text
            for each, text in texts.items()
            if len(text.split(maxsplit=_A_BUTTON)) <= _A_BUTTON
        }

    @cached_property
    def _ways_to_apply(self) -> list[Element]:
        labels = self._controls
        if not job_words.APPLY.are_in(" | ".join(labels.values())):  # One search spares many.
            return []
        return [each for each, label in labels.items() if job_words.APPLY.are_in(label)]


def _under_headings_of_others(visible: VisiblePage) -> Iterator[Element]:
    """Yield what follows a heading such as "Similar jobs", up to the next one of its rank."""
    for node, string in zip(visible.texts, visible.strings, strict=True):
        text = " ".join(string.split())
        if len(text) > _A_LABEL or not job_words.OTHER_JOBS.pattern.match(text.lower()):
            continue
        heading = _heading_with(text, parent_of(node))
        if heading and not job_words.SECTION.are_in(text):  # "Related duties" are its own.
            section = _section_under(heading, visible)
            if any(each.tag == "a" or each.select_one("a[href]") for each in section):
                yield from section


def _heading_with(text: str, element: Element) -> Element | None:
    """Return the outermost element that has only a text, unless that is a link or a button."""
    if short_text(element, _A_LABEL) != text or element.closest("a, button, nav"):
        return None
    while element.tag not in HEADINGS and short_text(parent_of(element), _A_LABEL) == text:
        element = parent_of(element)
    return element


def _section_under(heading: Element, visible: VisiblePage) -> list[Element]:
    rank = HEADINGS.index(heading.tag) if heading.tag in HEADINGS else 1

    def goes_on(element: Element) -> bool:
        return not (element.tag in HEADINGS[: rank + 1] or visible.cards.holds_the_page(element))

    if heading.select_one("a") or visible.cards.holds_the_page(heading):
        return []
    after = (each for each in heading.next_siblings if isinstance(each, Element))
    return list(takewhile(goes_on, islice(after, _MOST_IN_A_SECTION)))
