"""From a Scrapy response to its page and its verdict."""

from scrapy.http import Response

from occam_crawler.access.classifier import classify
from occam_crawler.access.page import Page
from occam_crawler.ladder.climb import Climb, Judged
from occam_crawler.ladder.shared import Runtime

RENDERED = "playwright"
"""The flag on a response that a browser got, as scrapy-playwright has it."""


def judge(runtime: Runtime, climb: Climb, response: Response) -> Judged:
    """Classify a response, unless the browser did so while it waited for that very one."""
    earlier = climb.current.judged
    if earlier and earlier.response is response:
        return earlier
    page = Page(
        url=response.url,
        body=response.body,
        status=response.status,
        headers={
            name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
            for name, values in response.headers.items()
        },
        rendered=RENDERED in response.flags,
        content_selector=climb.plan.content_selector,
        skip_selectors=climb.plan.skip_selectors,
    )
    return Judged(response, page, classify(page, runtime.hints(climb)))
