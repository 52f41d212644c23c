"""What the models know of a candidate for a job's title, employer or place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, islice

from turbohtml import Element

from occam_crawler.page.element_names import name_words, words_of_element
from occam_crawler.page.heading_ids import letters_of
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Features
from occam_crawler.records.jobs import job_words
from occam_crawler.records.jobs.mentions import HEADINGS, Mention, Origin, mentions_on
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.parsing import host_of, path_of

_IN_TEXT = (
    *(job_words.ROLE, job_words.JOBS, job_words.MANY_JOBS, job_words.SECTION, job_words.CONTROL),
    *(job_words.APPLY, job_words.LEGAL_FORM, job_words.PLACE, job_words.REMOTE),
    job_words.EMPLOYMENT_TYPE,
)
_LABELS = (job_words.TITLE_LABEL, job_words.EMPLOYER_LABEL, job_words.PLACE_LABEL)
_NO_TITLES = (job_words.MANY_JOBS, job_words.SECTION, job_words.CONTROL, job_words.APPLY)
_OF_FACTS = (job_words.PLACE_LABEL, job_words.PLACE, job_words.EMPLOYMENT_TYPE, job_words.APPLY)
_NAMES = {
    "title": re.compile(r"title|position|headline|titel"),
    "employer": re.compile(r"compan|employer|organi[sz]|advertiser|\borg\b|firma|empresa"),
    "place": re.compile(r"locat|city|address|place\b|\bgeo|\bmap\b|\bort\b|standort"),
    "site": re.compile(r"logo|brand|site|masthead"),
    "trail": re.compile(r"crumb"),
    "button": re.compile(r"btn|button"),
}
"""What an element's class, id, test id or link may call it."""
NUMBER_NAMES = (
    *("words", "capitals", "digits", "commas", "parts", "has_region", "ends_a_sentence"),
    "is_for_any_gender",
    *(f"has_{each.kind}" for each in _IN_TEXT),
    *("is_a_label", "is_a_field_of_work", "common_words", "in_prose", "in_path", "in_host"),
    *("in_head_title", "on_a_board", "page_labels_employer", "page_labels_place"),
    *(f"from_{origin.name.lower()}" for origin in Origin),
    *("starts_title", "ends_title", "after_at", "after_in", "after_about", "before_jobs"),
    *("shown", "shown_whole", "heading_level", "linked", "in_menu", "in_list", "in_aside"),
    *("in_button", "in_bold"),
    *(f"after_{each.kind}" for each in _LABELS),
    "after_other_label",
    *(f"named_{name}" for name in _NAMES),
    *("distance", "within_anchor", "holds_anchor", "holds_heading", "within_heading"),
    *("rival_roles", "holds_a_line", "within_a_line", "before_facts", "before_prose"),
)
_REGION = re.compile(r"[^\W\d], [A-Z]{2,3}\b(?! [a-z])|^\d{4,5} [A-ZÄÖÜ]")
"""As in "Tulsa, OK" and "24103 Kiel"."""
_ANY_GENDER = re.compile(r"(?i)\b[mwfhkv] ?/ ?[mwfhkv]\b|\w[/*:]-?(in|a)\b")
"""As in "(m/w/d)", "H/F" and "Gärtner/in"."""
_PART = re.compile(r" [-–—−@] |[|·•:]| (?:at|in|bei|chez|en) ")
_AT = frozenset({"at", "@", "bei", "chez", "bij", "presso", "hos", "job at", "by", "posted by"})
_IN = frozenset({"in", "job in", "jobs in", "en", "em", "à"})
_ABOUT = frozenset({"about", "über", "om", "why", "join", "careers at", "jobs at"})
_NAMING = ("class", "id", "data-testid", "data-test", "data-automation", "data-ui", "data-qa")
_A_PARAGRAPH = 100
"""In characters."""
_AN_ABBREVIATION = 4
_MOST_LINKS = 300
_A_LABEL, _FACTS_AFTER = 30, 5
_FAR = 60
"""In texts. All greater distances are alike."""
_NEAR = range(-8, 21)
"""The texts around a title that may be its employer or place without a label."""


class Candidate:
    """One text, with each place where the page has it."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self.mentions = mentions
        self.shown = [each for each in mentions if each.origin is Origin.SHOWN]
        self.best = min(self.shown or mentions, key=_plainness)
        self.text = self.best.text
        self.is_a_line = any(each.is_whole for each in self.shown)
        self.words = split_words(self.text)

    @cached_property
    def labels(self) -> list[bool]:
        """Whether it follows the label of a title, of an employer and of a place."""
        said = [each.label.rstrip(" :：") for each in self.shown if len(each.label) < _A_LABEL]
        return [any(map(kind.match, said)) for kind in _LABELS]

    @cached_property
    def names(self) -> list[bool]:
        """Whether its markup has each of `_NAMES`."""
        said = " ".join(_names_around(each.element) for each in self.mentions[:6] if each.element)
        return [pattern.search(said) is not None for pattern in _NAMES.values()]

    def distance_from(self, at: int) -> int:
        distances = (each.at - at for each in self.shown if each.at is not None)
        return max(-_FAR, min(_FAR, min(distances, key=abs, default=_FAR)))

    def share_in(self, selector: str) -> float:
        inside = [bool(each.element and each.element.closest(selector)) for each in self.shown]
        return sum(inside) / len(inside) if inside else 0.0


class JobCandidates:
    """A page's candidates. Those for the employer and the place are found around the title."""

    def __init__(self, page: ScrapedPage, own: VisiblePage) -> None:
        self._page, self._own = page, own
        self._facts: dict[int, bool] = {}
        by_text = defaultdict(list)
        for mention in mentions_on(page, own):
            by_text[mention.text.casefold().rstrip(".")].append(mention)
        self._all = [Candidate(mentions) for mentions in by_text.values()]

    def for_title(self) -> dict[Candidate, Features]:
        heading = self._page.metadata["headline"] or ""
        likely = (each for each in self._all if _may_be_a_title(each) and not self._is_site(each))
        return {each: self._features(each, heading, self._own.start) for each in likely}

    def around(self, title: str, at: int) -> dict[Candidate, Features]:
        likely = (each for each in self._all if _may_be_a_fact(each, at))
        return {each: self._features(each, title, at) for each in likely}

    def _is_site(self, candidate: Candidate) -> bool:
        """Say whether a text is the site's name, by its host or by what the page says it is."""
        if any(each.origin in (Origin.SITE_NAME, Origin.COPYRIGHT) for each in candidate.mentions):
            return not job_words.ROLE.are_in(candidate.text)  # Some put the job's title there.
        return letters_of(candidate.text) in host_of(self._page.url).replace("-", "").split(".")

    def _features(self, candidate: Candidate, anchor: str, at: int) -> Features:
        own, heading = letters_of(candidate.text), self._heading
        numbers = (
            *_of_text(candidate),
            *self._of_echoes(candidate),
            *self._of_page,
            *_of_origins(candidate.mentions),
            *_of_markup(candidate),
            candidate.distance_from(at),
            *(own in letters_of(anchor), letters_of(anchor) in own),
            *(bool(heading) and heading in own, own in heading),
            *self._of_rivals(candidate),
            *self._of_what_follows(candidate.best.at),
        )
        return Features(tuple(map(float, numbers)), set(_words_of(candidate)))

    def _of_what_follows(self, at: int | None) -> tuple[float, ...]:
        """A title is followed by facts, and a section's heading by a paragraph."""
        if at is None:
            return 0, 0
        after = self._own.strings[at + 1 : at + 1 + _FACTS_AFTER]
        facts = [place for place in range(len(after)) if self._is_a_fact(at + 1 + place)]
        return _FACTS_AFTER - min(facts, default=_FACTS_AFTER), len(
            "".join(after[:1])
        ) > _A_PARAGRAPH

    def _is_a_fact(self, at: int) -> bool:
        if at not in self._facts:
            label = self._own.strings[at].partition(":")[0].strip()
            is_short = len(label) < _A_LABEL
            self._facts[at] = is_short and any(kind.are_in(label) for kind in _OF_FACTS)
        return self._facts[at]

    def _of_rivals(self, candidate: Candidate) -> tuple[float, ...]:
        """Compare it with the lines that may be the title: a part of one is seldom a title too."""
        text = candidate.text
        others = [each.text for each in self._prominent_roles if each is not candidate]
        lines = [
            each.text for each in self._prominent_roles if each.is_a_line and each.text != text
        ]
        return (
            min(3, sum(text not in each and each not in text for each in others)),
            any(line in text for line in lines),
            any(text in line for line in lines),
        )

    @cached_property
    def _prominent_roles(self) -> list[Candidate]:
        tops = (x for x in self._all if _is_in_the_head(x) or _heading_level(x.best) <= 2)
        return [each for each in tops if job_words.ROLE.are_in(each.text)]

    def _of_echoes(self, candidate: Candidate) -> tuple[float, ...]:
        """Say how far the page's prose and its URL repeat a text."""
        words, url = candidate.words or [""], self._page.url
        return (
            sum(word in self._common_words for word in words) / len(words),
            min(3, self._prose.count(candidate.text)),
            sum(word in self._path_words for word in words) / len(words),
            len(words[0]) > 2 and words[0] in host_of(url),
            f" {' '.join(words)} " in self._head_title,
        )

    @cached_property
    def _of_page(self) -> tuple[bool, ...]:
        """A board's own name is not the employer's, and a label elsewhere outweighs a guess."""
        links = " | ".join(link.text for link in self._own.body.select("a")[:_MOST_LINKS])
        texts = [each.text for each in self._all if len(each.words) <= 3]
        return job_words.BOARD.are_in(links), *(any(map(x.match, texts)) for x in _LABELS[1:])

    @cached_property
    def _head_title(self) -> str:
        return f" {' '.join(split_words(self._page.title))} "

    @cached_property
    def _heading(self) -> str:
        return letters_of(self._own.heading.text) if self._own.heading else ""

    @cached_property
    def _prose(self) -> str:
        return " ".join(text for text in self._own.strings if len(text.strip()) > _A_PARAGRAPH)

    @cached_property
    def _common_words(self) -> set[str]:
        """The words that the page also writes in lower case, which a name seldom is."""
        return set(filter(str.islower, self._own.text.split()))

    @cached_property
    def _path_words(self) -> set[str]:
        return set(split_words(path_of(self._page.url)))


def _plainness(mention: Mention) -> tuple[int, bool]:
    return _heading_level(mention), not mention.is_whole


def _heading_level(mention: Mention) -> int:
    heading = mention.element.closest(", ".join(HEADINGS)) if mention.element else None
    return int(heading.tag[1]) if heading else len(HEADINGS) + 1


def _is_in_the_head(candidate: Candidate) -> bool:
    return any(each.origin in (Origin.TITLE, Origin.SOCIAL_TITLE) for each in candidate.mentions)


def _may_be_a_title(candidate: Candidate) -> bool:
    if not _stands_out(candidate):
        return False
    if any(kind.match(candidate.text) for kind in (*_NO_TITLES, *_LABELS)):
        return False
    is_other = job_words.MANY_JOBS.are_in(candidate.text) or _ends_as_a_company(candidate.text)
    if is_other and not job_words.ROLE.are_in(candidate.text):
        return False
    return candidate.share_in("button") < 1 or _is_in_the_head(candidate)


def _stands_out(candidate: Candidate) -> bool:
    """Say whether a text is in the page's title or a heading, is labelled, or names a role."""
    if _is_in_the_head(candidate) or _heading_level(candidate.best) <= 3 or candidate.labels[0]:
        return True
    return (
        candidate.is_a_line and len(candidate.words) <= 10 and job_words.ROLE.are_in(candidate.text)
    )


def _ends_as_a_company(text: str) -> bool:
    """Say whether it ends like "Ltd" or "GmbH". A title may end like "Services"."""
    last = text.split()[-1].rstrip(".")
    return len(last) <= _AN_ABBREVIATION and job_words.LEGAL_FORM.match(last)


def _may_be_a_fact(candidate: Candidate, title_at: int) -> bool:
    if len(candidate.words) > 14:
        return False
    if len(candidate.shown) < len(candidate.mentions) or candidate.distance_from(title_at) in _NEAR:
        return True
    is_introduced = any(each.joints[0] in _ABOUT for each in candidate.shown)
    return is_introduced or any(candidate.labels[1:]) or any(candidate.names[1:3])


def _names_around(element: Element) -> str:
    """Return what an element, its parent and an icon before it are called, and where it leads."""
    parent = [each for each in islice(element.ancestors, 1) if isinstance(each, Element)]
    before = [each for each in islice(element.previous_siblings, 2) if isinstance(each, Element)]
    icons = [each for each in (*before, *element.select("i")[:1]) if not each.text.strip()]
    names = [each.attr(key) or "" for each in (element, *parent, *icons) for key in _NAMING]
    folder = "".join((element.attr("href") or "").rstrip("/").split("/")[-2:-1])
    return " ".join(name_words(" ".join((*names, folder))))


def _of_text(candidate: Candidate) -> tuple[float, ...]:
    text, words = candidate.text, candidate.text.split()
    return (
        len(words),
        sum(not word[0].islower() for word in words) / len(words),
        sum(map(str.isdigit, text)),
        text.count(","),
        len(_PART.findall(text)),
        _REGION.search(text) is not None,
        text.endswith((".", "!", "?")),
        _ANY_GENDER.search(text) is not None,
        *(kind.are_in(text) for kind in _IN_TEXT),
        any(kind.match(text) for kind in (*_LABELS, job_words.TYPE_LABEL, job_words.PAY)),
        job_words.FIELD_OF_WORK.match(text),
    )


def _of_origins(mentions: Sequence[Mention]) -> tuple[bool, ...]:
    origins = {each.origin for each in mentions}
    in_title = {joint for each in mentions if each.origin is Origin.TITLE for joint in each.joints}
    before = {each.joints[0] for each in mentions}
    return (
        *(origin in origins for origin in Origin),
        *("^" in in_title, "$" in in_title),
        *(not before.isdisjoint(joints) for joints in (_AT, _IN, _ABOUT)),
        any(each.joints[1].startswith(("jobs", "career", "karriere")) for each in mentions),
    )


def _of_markup(candidate: Candidate) -> tuple[float, ...]:
    shown = candidate.shown
    has_label = any(each.label.endswith(":") or each.joints[0] == ":" for each in shown)
    return (
        min(4, len({each.at for each in shown})),
        candidate.is_a_line,
        _heading_level(candidate.best),
        *map(candidate.share_in, ("a", "nav, header:not(main *, article *)", "li", "aside")),
        *map(candidate.share_in, ("button", "b, strong")),
        *candidate.labels,
        has_label and not any(candidate.labels),
        *candidate.names,
    )


def _words_of(candidate: Candidate) -> Iterator[str]:
    yield from (f"label:{kind.kind}" for kind in compress(_LABELS, candidate.labels))
    for mention in candidate.mentions[:6]:
        where = mention.origin.name.lower()
        yield f"before:{where} {mention.joints[0]}"
        yield f"after:{where} {mention.joints[1]}"
        if mention.element is not None:
            yield from (f"class:{word}" for word in words_of_element(mention.element)[:6])
