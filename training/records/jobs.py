"""Train the models that know a job's posting, and choose its title, employer and place.

In labels/records/jobs.tsv, the employers and places are model-labelled, as are the crawled
pages' titles. An empty cell is unknown, and `||` parts values of which any is right.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Features
from occam_crawler.records.jobs import choices as job_choices
from occam_crawler.records.jobs.features import Candidate
from occam_crawler.records.jobs.pages import LIKELY_A_POSTING, POSTING, JobPage
from occam_crawler.records.scraped_page import ScrapedPage
from training.records.choosers import Example, cross_validated, train
from training.records.pages import RecordPage
from training.records.rivals import Choice, Trainer
from training.records.written_jobs import written_pages

_LABELS = Path(__file__).parents[1] / "labels/records/jobs.tsv"
_TITLE = Trainer(
    job_choices.TITLE,
    more="has_role is_for_any_gender in_path in_head_title from_title from_social_title "
    "starts_title shown_whole after_title_label named_title before_facts in_bold",
    less="heading_level has_many_jobs has_section has_apply is_a_label in_host in_menu in_button "
    "has_legal_form from_site_name from_logo from_copyright named_employer named_site "
    "after_employer_label after_place_label after_other_label",
)
_EMPLOYER = Trainer(
    job_choices.EMPLOYER,
    more="has_legal_form in_prose from_logo from_prose from_copyright after_at after_about "
    "after_employer_label named_employer in_head_title",
    less="has_control has_section has_apply is_a_label is_a_field_of_work after_place_label "
    "after_other_label named_place has_region common_words",
)
_PLACE = Trainer(
    job_choices.PLACE,
    more="has_place has_region has_remote after_in after_place_label named_place",
    less="has_role has_control has_section has_apply has_legal_form is_a_label is_a_field_of_work "
    "after_employer_label after_other_label in_menu",
)
_FIELDS = {
    "jobTitle": (_TITLE, job_choices.LIKELY_TITLE),
    "hiringOrganization": (_EMPLOYER, job_choices.LIKELY_EMPLOYER),
    "jobLocation": (_PLACE, job_choices.LIKELY_PLACE),
}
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
    for name, (trainer, least) in _FIELDS.items():
        trainer.rebuild(list(_choices(name, lessons)), least)
    examples = [
        Example(each.site, each.name, each.page.signs, each.values is not None)
        for each in _balanced(lessons)
        if each.page.is_about_jobs
    ]
    _report_postings(examples)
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
        values = row and {name: tuple(row[name].split(" || ")) for name in _FIELDS if row[name]}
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


def _choices(name: str, lessons: Sequence[Lesson]) -> Iterator[Choice]:
    """Of a place's right forms, only the fullest is learnt. Only real pages are scored."""
    for lesson in lessons:
        if not (lesson.values and name in lesson.values):
            continue
        candidates = _candidates_for(name, lesson)
        texts = [each.text for each in candidates]
        right = {text for text in texts for each in lesson.values[name] if _says(name, text, each)}
        if name == "jobLocation":
            right = {text for text in right if not any(text in each for each in right - {text})}
        is_real = not lesson.site.startswith(_WRITTEN)
        yield Choice(lesson.site, lesson.name, list(candidates.values()), texts, right, is_real)


def _candidates_for(name: str, lesson: Lesson) -> dict[Candidate, Features]:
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


def _report_postings(examples: Sequence[Example]) -> None:
    """Print how many real pages are taken for postings, by models that have not seen them."""
    counts = Counter(
        (example.is_right, chance >= LIKELY_A_POSTING)
        for example, chance in zip(examples, cross_validated(examples), strict=True)
        if not example.site.startswith(_WRITTEN)
    )
    for is_posting, kind in ((True, "postings"), (False, "other pages")):
        taken, left = counts[is_posting, True], counts[is_posting, False]
        print(f"{POSTING.name}: {taken} of {taken + left} {kind} are taken for postings")
