"""The verdict on a page of which the user has selected only a little, such as its heading."""

from dataclasses import replace

from occam_crawler.page.page import Page
from occam_crawler.verdict.classifier import Hints, classify
from occam_crawler.verdict.outcomes import AccessOutcome, Reason
from occam_crawler.verdict.unfilled import shows_a_wait

_FEW_WORDS = 120
"""No longer content is called thin for its length."""
_SURE = 0.9
_CONTAINERS = "div, section, ul, tbody"


def classify_selected(page: Page, hints: Hints) -> AccessOutcome:
    """Judge a page by its selected content, or by all of it if too little is selected to tell.

    A heading alone looks like an empty page, and a wall's footer like a small real one.
    """
    verdict = classify(page, hints)
    if not page.selectors.content or page.content.words > _FEW_WORDS:
        return verdict
    if not verdict.ok and _shows_its_own_fault(page, verdict):
        return verdict
    whole = classify(Page(page.response, page.selectors._replace(content=None)), hints)
    is_sure = whole.confidence is None or whole.confidence >= _SURE
    if verdict.ok and not (whole.is_wall and is_sure):
        return verdict
    return replace(whole, word_count_estimate=page.content.words)


def _shows_its_own_fault(page: Page, verdict: AccessOutcome) -> bool:
    """Say whether the selection is empty, is yet to be filled, or asks the reader to pay."""
    content = page.content
    if content.is_all_controls or not (content.words or content.has_picture):
        return True
    if verdict.reason in (Reason.JS_SHELL, Reason.PARTIAL):
        return shows_a_wait(page) or bool(content.names_of_empty(_CONTAINERS))
    return verdict.reason == Reason.PAYWALL and content.body_words > 0
