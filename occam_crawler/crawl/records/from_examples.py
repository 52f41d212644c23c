"""Learning a schema from a user's examples and a stored crawl."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

from occam_crawler.config.examples import ExampleRow
from occam_crawler.corpus.records import capture_with_records, has_records
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.records.saved import saved_page
from occam_crawler.errors import BadInput
from occam_crawler.messages import plural
from occam_crawler.records.learning.repeats import Lesson
from occam_crawler.records.learning.rule_choice import of_one_template
from occam_crawler.records.learning.schemas import Miss, learn_schema
from occam_crawler.records.rules.scopes import by_rules
from occam_crawler.records.schema import STRAY, Schema
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.store.captures import Capture
from occam_crawler.store.keys import digest, url_key
from occam_crawler.store.lines import own_url

_LOOKED_AT, _COMPARED = 200, 40


class Learnt(NamedTuple):
    schema: Schema
    warnings: list[str]


async def learn(corpus: Corpus, examples: Sequence[ExampleRow]) -> Learnt:
    """Raise BadInput for an example whose page is not in the crawl, or does not have its value."""
    by_url: dict[str, list[ExampleRow]] = {}
    for example in examples:
        by_url.setdefault(example.url, []).append(example)
    lessons, places, known = [], {}, []
    for url, rows in by_url.items():
        capture = await _capture_at(corpus, url)
        is_readable = capture and (capture.line.html_path or has_records(capture))
        if not (capture and is_readable and (page := saved_page(corpus, capture))):
            raise BadInput(f"{rows[0].place}: the crawl has no saved page at {url}")
        lessons.append(Lesson(source := ScrapedPage(page), [row.values for row in rows]))
        places[source.url] = rows[0].place
        known.append(capture)
    sources = [lesson.scraped for lesson in lessons]
    captures = await _likeliest(corpus, known)
    others = of_one_template(sources, _pages(corpus, captures))
    schema, misses = learn_schema(lessons, list(islice(others, _COMPARED)))
    said = [(miss, f"{places[miss.url]}: {miss.field}: {_fault(miss)}") for miss in misses]
    if errors := [text for miss, text in said if miss.value is not None]:
        raise BadInput(f"{'; '.join(errors[:5])}; copy each value as the saved page shows it")
    least_alike = list(_pages(corpus, captures[-_COMPARED:]))
    return Learnt(schema, [*(text for _, text in said), *_strangers(schema, sources, least_alike)])


def _pages(corpus: Corpus, captures: Sequence[Capture]) -> Iterator[ScrapedPage]:
    return map(ScrapedPage, filter(None, (saved_page(corpus, each) for each in captures)))


def _fault(miss: Miss) -> str:
    if miss.found is None:
        return f"{miss.value!r} is not on {miss.url}"
    given = f"gives {miss.found.value!r} on {miss.url} ({miss.found.evidence})"
    if miss.value is None:
        return f"it is blank, but the best rule {given}. Fill it in, or edit the rule."
    return f"the best rule {given}, and not {miss.value!r}"


def _strangers(
    schema: Schema, examples: Sequence[ScrapedPage], pages: Sequence[ScrapedPage]
) -> Iterator[str]:
    """Warn of the pages that give a record though they are of another kind, as a category is."""
    alike, urls = set(of_one_template(examples, pages)), []
    for page in pages:
        records = filter(schema.is_enough, by_rules(page, schema))
        evidence = [text for record in records for text in record["evidence"].values()]
        if evidence and (page not in alike or any(text.endswith(STRAY) for text in evidence)):
            urls.append(page.url)
    if urls:
        yield (
            f"In a sample of {plural(len(pages), 'page')}, {len(urls)} gave a record without being "
            f"like the examples, such as {urls[0]}. If that is wrong, narrow a rule or add a field."
        )


async def _capture_at(corpus: Corpus, url: str) -> Capture | None:
    if stored := await corpus.entries.get(url_key(url)):
        return stored.entry.capture
    async for stored in corpus.entries.all():
        capture = stored.entry.capture
        if capture and own_url(capture.line).rstrip("/") == url.rstrip("/"):
            return capture
    return None


async def _likeliest(corpus: Corpus, known: Sequence[Capture]) -> list[Capture]:
    """Return some of the sites' pages, first those whose URLs are shaped like the examples'.

    Among those, the order is a hash's, so that they are not all of one category.
    """
    sites, urls = {each.line.site for each in known}, [each.line.url.split("/") for each in known]
    found: list[tuple[int, str, Capture]] = []
    async for batch in corpus.entries.batches(_LOOKED_AT):
        for stored in batch:
            if (capture := capture_with_records(stored)) and capture.line.site in sites:
                own = capture.line.url.split("/")
                apart = min((len(own) != len(url)) + (own[:4] != url[:4]) for url in urls)
                found.append((apart, digest(stored.key), capture))
        found = nsmallest(_LOOKED_AT, found)
    return [capture for *_, capture in found]
