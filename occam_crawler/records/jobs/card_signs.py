"""What tells the cards of postings from other cards, whatever their titles say."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import islice
from urllib.parse import urlsplit

from turbohtml import Element

from occam_crawler.page.texts import clean, texts_in
from occam_crawler.page.words import split_words
from occam_crawler.records.jobs import job_words

SAMPLE = 30
"""The cards by which a list is judged."""
MOST = 0.6
"""A share of them, set by judgement."""

_TERMS = (job_words.EMPLOYMENT_TYPE, job_words.TYPE_LABEL, job_words.CLOSING_LABEL, job_words.PAY)
_COUNT = re.compile(r"\d[\d,.]*\+? (.{2,30})")
_AN_ID = re.compile(r"\d{3}|\d[a-f]+\d")
_A_LABEL = 30


class CardSigns:
    def __init__(self, urls: Mapping[Element, str]) -> None:
        """Pass each card with the URL that its title leads to."""
        self._urls = dict(islice(urls.items(), SAMPLE))

    @cached_property
    def state_terms(self) -> bool:
        """Whether they have a contract's type, pay, a closing date or a button to apply."""
        return self._most_say(_is_a_term)

    @property
    def name_places(self) -> bool:
        named = (card.select_one("[class*=location i]") for card in self._urls)
        return self._are_most(sum(map(bool, named))) or self._most_say(job_words.PLACE_LABEL.match)

    @property
    def lead_to_numbered_postings(self) -> bool:
        return self._are_most(sum(map(_is_of_a_numbered_posting, self._urls.values())))

    @property
    def are_of_other_things(self) -> bool:
        """Whether they are goods, people, articles or categories, and state no terms of work."""
        folders = (urlsplit(url).path.rstrip("/").split("/")[-2:-1] for url in self._urls.values())
        elsewhere = sum(any(map(job_words.OTHER_FOLDER.match, each)) for each in folders)
        is_other = self._are_most(elsewhere) or self._most_say(_sells_or_counts_jobs)
        return is_other and not self.state_terms

    def _most_say(self, test: Callable[[str], bool]) -> bool:
        return self._are_most(sum(any(map(test, labels)) for labels in self._labels))

    def _are_most(self, count: int) -> bool:
        return count >= MOST * max(1, len(self._urls))

    @cached_property
    def _labels(self) -> list[list[str]]:
        """Each card's short texts, without what follows a colon."""
        labels = ([line.partition(":")[0] for line in lines_in(card)] for card in self._urls)
        return [[text for text in own if len(text) <= _A_LABEL] for own in labels]


def lines_in(card: Element) -> list[str]:
    texts = (clean(node.data) for node in texts_in(card))
    return [part for text in texts for part in re.split(r" [|·•] ", text)]


def _is_a_term(label: str) -> bool:
    return any(kind.match(label) for kind in _TERMS) or job_words.APPLY.are_in(label)


def _sells_or_counts_jobs(label: str) -> bool:
    """A category's card says "120 jobs" or "12 open"."""
    count = _COUNT.fullmatch(label)
    if count and (job_words.MANY_JOBS.are_in(count[1]) or count[1] in ("job", "open")):
        return True
    return job_words.BUYING.are_in(label)


def _is_of_a_numbered_posting(url: str) -> bool:
    """Say whether a URL is like /vacancy/9912. A board's host says nothing of one link."""
    parts = urlsplit(url)
    local = f"{parts.path} {parts.query}"
    return bool(_AN_ID.search(local)) and job_words.POSTING_FOLDER.are_in(
        " ".join(split_words(local))
    )
