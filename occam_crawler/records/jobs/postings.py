"""The `job` schema."""

from collections.abc import Iterator, Sequence

from occam_crawler.page.heading_ids import letters_of
from occam_crawler.page.texts import clean, parent_of
from occam_crawler.page.visible import likeness
from occam_crawler.records.jobs import job_words
from occam_crawler.records.jobs.declared import DeclaredJob, declared_jobs
from occam_crawler.records.jobs.lists import listed_jobs
from occam_crawler.records.jobs.pages import MAINLY_A_LIST, JobPage
from occam_crawler.records.jobs.salaries import one_salary, shown_salary
from occam_crawler.records.schema import Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.visible_values import labelled

_LABELS = {
    "employmentType": job_words.TYPE_LABEL,
    "requisitionId": job_words.ID_LABEL,
    "datePublished": job_words.POSTED_LABEL,
    "validThrough": job_words.CLOSING_LABEL,
}
_DATES = ("datePublished", "validThrough")
_A_LINE = 120
_SAME_TITLE = 0.6
_UNDER_THE_TITLE = 15


def jobs(scraped: ScrapedPage, markdown: str | None) -> list[FoundFields]:
    """Return the page's own job, or else those that it lists."""
    page, declared = JobPage(scraped), declared_jobs(scraped)
    if not (declared or page.is_about_jobs):
        return []
    own = _own_among(declared, page)
    if own or page.is_one_posting:
        return [_job(page, own, markdown)]
    return listed_jobs(page, declared)


def _own_among(declared: Sequence[DeclaredJob], page: JobPage) -> DeclaredJob | None:
    """Return the declared posting that the page is about, and not one that it only lists."""
    if _are_one(declared) and not _is_listed(declared[0], page):
        return declared[0]
    if page.is_headed_as_a_list:
        return None
    named = [job for job in declared if likeness(job.title, page.heading) >= _SAME_TITLE]
    named.sort(key=lambda job: likeness(job.title, page.heading), reverse=True)
    here = [job for job in named if job.url and job.url.value == page.page.url]
    if here:
        return here[0]
    unlisted = [job for job in named if not page.has_card_of(job)]
    same = [job for job in named if letters_of(job.title) == letters_of(page.heading)]
    return next(iter(unlisted or (same if page.cards_share < MAINLY_A_LIST else [])), None)


def _are_one(declared: Sequence[DeclaredJob]) -> bool:
    """A page may declare its posting twice, as JSON-LD and as microdata."""
    urls = {job.url.value for job in declared if job.url}
    return len({letters_of(job.title) for job in declared}) == 1 and len(urls) <= 1


def _is_listed(job: DeclaredJob, page: JobPage) -> bool:
    """Say whether a page's only declared posting is one of its cards, as a featured one is."""
    if letters_of(job.title) == letters_of(page.heading):
        return False
    if page.is_headed_as_a_list and page.cards_share >= MAINLY_A_LIST:
        return True
    is_the_heading = likeness(job.title, page.heading) >= _SAME_TITLE
    return page.has_card_of(job) and (page.is_headed_as_a_list or not is_the_heading)


def _job(page: JobPage, declared: DeclaredJob | None, markdown: str | None) -> FoundFields:
    """A declared value wins over a shown one, except for the salary."""
    fields = declared.fields if declared else {}
    title = fields["jobTitle"] = _title(page, fields.get("jobTitle"))
    name = title.value if title else page.heading
    title_at = page.place_of(name)
    shown = _labelled(page) | {"description": Found(markdown, "the main content")}
    shown["employmentType"] = shown["employmentType"] or first(_types_under(page, title_at))
    if not (fields.get("hiringOrganization") and fields.get("jobLocation")):
        shown["hiringOrganization"], shown["jobLocation"] = page.employer_and_place(name)
    salary = one_salary(
        declared.salary if declared else None, shown_salary(page.page, page.own, title_at)
    )
    return {key: first([fields.get(key), shown.get(key)]) for key in fields | shown} | salary


def _title(page: JobPage, declared: Found | None) -> Found | None:
    """A declared title wins, unless it is the shown one with words that are no part of a title.

    Microdata runs all the lines of an element together, such as a title and its salary. Some sites
    declare the page's title, as in "Barista job in Bath | Crumb".
    """
    if declared is None:
        return page.title
    if declared.value in page.own.text or not page.title:
        return declared
    before, shown, after = declared.value.partition(page.title.value)
    is_run_together = declared.evidence.startswith("microdata") and not before
    is_of_the_page = "|" in before + after or job_words.JOBS.are_in(f"{before} {after}")
    return page.title if shown and (is_run_together or is_of_the_page) else declared


def _labelled(page: JobPage) -> FoundFields:
    fields = {
        name: first(labelled(page.own, label.pattern, lambda text: len(text) <= _A_LINE))
        for name, label in _LABELS.items()
    }
    for name in _DATES:
        if found := fields[name]:
            fields[name] = first([Found(page.page.values.date(found.value), found.evidence)])
    return fields


def _types_under(page: JobPage, title_at: int) -> Iterator[Found]:
    for node in page.own.texts[title_at : title_at + _UNDER_THE_TITLE]:
        text = clean(node.data).strip(" /|·•")
        if job_words.EMPLOYMENT_TYPE.match(text) and not page.own.is_elsewhere(parent_of(node)):
            yield Found(text, "shown under the title")
