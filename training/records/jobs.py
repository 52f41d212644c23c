"""Train the models that know a job's posting, and choose its title, employer and place.

In labels/jobs.tsv, the employers and places are model-labelled, as are the crawled pages' titles.
An empty cell is unknown, and `||` parts values of which any is right.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Features
from occam_crawler.records.job_features import Candidate
from occam_crawler.records.job_pages import (
    EMPLOYER,
    LIKELY_A_POSTING,
    PLACE,
    POSTING,
    SURE,
    TITLE,
    JobPage,
)
from occam_crawler.records.scraped_page import ScrapedPage
from training.records.choosers import Example, cross_validated, train
from training.records.pages import RecordPage
from training.records.written_jobs import written_pages

_LABELS = Path(__file__).parents[1] / "labels/jobs.tsv"
_CHOOSERS = {"jobTitle": TITLE, "hiringOrganization": EMPLOYER, "jobLocation": PLACE}
_WRITTEN_POSTINGS, _WRITTEN_OTHERS = 1800, 800
_WRITTEN = "written"
_PAGES_OF_A_WRITTEN_SITE = 6
"""So each counts for less than a real page."""
_OF_WORK = (b"job", b"career", b"vacanc", b"stellen", b"emploi", b"apply", b"bewerb")
_MENTIONS_OF_WORK = 8
"""A page with fewer of those words is too unlike a posting to learn from."""


class Lesson(NamedTuple):
    site: str
    name: str
    page: JobPage
    values: Mapping[str, tuple[str, ...]] | None
    """Each known field's right values. None for a page that is not one posting."""


def rebuild(pages: Sequence[RecordPage]) -> None:
    lessons = [*real_lessons(pages), *written_lessons()]
    for name, chooser in _CHOOSERS.items():
        examples = [each for lesson in lessons for each in examples_of(name, lesson)]
        report(name, examples)
        train(chooser, examples)
    examples = [
        Example(each.site, each.name, each.page.signs, each.values is not None)
        for each in _balanced(lessons)
        if each.page.is_about_jobs
    ]
    report("is a posting", examples, LIKELY_A_POSTING)
    train(POSTING, examples)


def _balanced(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Leave out most written postings, or a page would be taken for one by default."""
    spare = [each for each in lessons if each.values and each.site.startswith(_WRITTEN)]
    names = {each.name for each in spare[_WRITTEN_OTHERS:]}
    return [each for each in lessons if each.name not in names]


def real_lessons(pages: Sequence[RecordPage]) -> Iterator[Lesson]:
    with _LABELS.open(encoding="utf-8") as lines:
        labels = {row["id"]: row for row in csv.DictReader(lines, delimiter="\t")}
    for page in pages:
        row = labels.get(page.id)
        values = row and {name: tuple(row[name].split(" || ")) for name in _CHOOSERS if row[name]}
        if not (row or (page.kind != "job" and _speaks_of_work(page))):
            continue
        versions = [page, page.without_declared_data()] if row else [page.without_declared_data()]
        for version in versions:
            if scraped := version.scraped():
                name = f"{page.id} {version.has_declared_data}"
                yield Lesson(page.site, name, JobPage(scraped), values)


def _speaks_of_work(page: RecordPage) -> bool:
    body = page.body().lower()
    return sum(map(body.count, _OF_WORK)) >= _MENTIONS_OF_WORK


def written_lessons() -> Iterator[Lesson]:
    for number, each in enumerate(written_pages(_WRITTEN_POSTINGS, _WRITTEN_OTHERS)):
        response = RawResponse(each.url, each.html.encode(), headers={"content-type": "text/html"})
        site = f"{_WRITTEN} {number // _PAGES_OF_A_WRITTEN_SITE}"
        yield Lesson(site, str(number), JobPage(ScrapedPage(Page(response))), each.values)


def examples_of(name: str, lesson: Lesson) -> Iterator[Example]:
    if lesson.values and name in lesson.values:
        for candidate, features in candidates_for(name, lesson).items():
            is_right = any(_says(name, candidate.text, each) for each in lesson.values[name])
            yield Example(lesson.site, lesson.name, features, is_right)


def candidates_for(name: str, lesson: Lesson) -> dict[Candidate, Features]:
    page = lesson.page
    if name == "jobTitle":
        return page.candidates.for_title()
    title = lesson.values["jobTitle"][0] if lesson.values else page.heading
    return page.candidates.around(title, page.place_of(title))


def _says(name: str, text: str, value: str) -> bool:
    """A place is also right without its last parts, as "Leeds" is for "Leeds, UK"."""
    words, wanted = split_words(text), split_words(value)
    if name != "jobLocation" or not words:
        return words == wanted
    return words == wanted[: len(words)] and len(words) >= len(split_words(value.split(",")[0]))


def report(name: str, examples: Sequence[Example], least: float = SURE) -> None:
    """Print how often a page's likeliest candidate is right, by models that have not seen it."""
    by_page = defaultdict(list)
    for example, chance in zip(examples, cross_validated(examples), strict=True):
        kind = _WRITTEN if example.site.startswith(_WRITTEN) else "real"
        by_page[kind, example.page].append((chance, example.is_right))
    results: dict[str, Counter[str]] = defaultdict(Counter)
    for (kind, _), own in by_page.items():
        chance, is_right = max(own)
        unsure = "missed" if any(right for _, right in own) else "rightly null"
        results[kind][unsure if chance < least else "right" if is_right else "wrong"] += 1
    for kind, counts in results.items():
        print(f"{name}, {kind} pages: {dict(counts)}")
