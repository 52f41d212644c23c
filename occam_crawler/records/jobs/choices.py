"""Choosing a posting's title, employer and place among its candidates."""

from collections.abc import Mapping

from occam_crawler.page.cards import kind_of
from occam_crawler.page.texts import parent_of
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.jobs.declared import BETWEEN_PLACES, joined
from occam_crawler.records.jobs.features import NUMBER_NAMES, Candidate
from occam_crawler.records.rivals import best_of, ranked
from occam_crawler.records.schema import Found

TITLE = Chooser("job_title", NUMBER_NAMES)
EMPLOYER = Chooser("job_employer", NUMBER_NAMES)
PLACE = Chooser("job_place", NUMBER_NAMES)

# The least chances of a value that is given, set by cross-validation.
LIKELY_TITLE, LIKELY_EMPLOYER, LIKELY_PLACE = 0.4, 0.55, 0.45


def title_among(candidates: Mapping[Candidate, Features]) -> Found | None:
    return _found(best_of(_ranked(TITLE, candidates), LIKELY_TITLE))


def employer_and_place_among(
    candidates: Mapping[Candidate, Features],
) -> tuple[Found | None, Found | None]:
    """A text that both models choose goes to the surer of them."""
    employers, places = _ranked(EMPLOYER, candidates), _ranked(PLACE, candidates)
    employer, place = best_of(employers, LIKELY_EMPLOYER), _likeliest_place(places)
    if employer and employer is place:
        employer, place = (
            (employer, None) if employers[employer] > places[employer] else (None, place)
        )
    if place is None:
        return _found(employer), None
    listed = (
        each.text for each in candidates if each is place or _are_listed_together(each, place)
    )
    return _found(employer), Found(joined(listed, BETWEEN_PLACES), place.best.evidence)


def _ranked(chooser: Chooser, candidates: Mapping[Candidate, Features]) -> dict[Candidate, float]:
    return ranked(chooser, candidates, lambda each: each.text)


def _found(candidate: Candidate | None) -> Found | None:
    return Found(candidate.text, candidate.best.evidence) if candidate else None


def _likeliest_place(chances: Mapping[Candidate, float]) -> Candidate | None:
    """A place has no rival in its other forms, as "Leeds" is none of "Leeds, UK"."""
    best = next(iter(chances), None)
    if best is None or not any(map(str.isalpha, best.words)):  # Such as a reference number.
        return None
    forms = (each for each in chances if each.text in best.text or best.text in each.text)
    alike = {*forms, *(each for each in chances if _are_listed_together(each, best))}
    return best if sum(chances[each] for each in chances if each in alike) >= LIKELY_PLACE else None


def _are_listed_together(other: Candidate, place: Candidate) -> bool:
    """Say whether two texts are like items of something that holds only places."""
    one, two = other.best.element, place.best.element
    if one is None or two is None or one == two or not other.best.is_whole:
        return False
    if one.parent != two.parent or kind_of(one) != kind_of(two) or other.text in place.text:
        return False
    holder = parent_of(one)
    labels = [*holder.stripped_strings][:1]
    first = min(other, place, key=lambda each: each.best.at or 0)
    is_labelled_list = one.tag == "li" and first.labels[2] and labels == [first.text]
    return is_labelled_list or "location" in (one.attr("class") or "").lower()
