"""Finding a chapter's own stretch of a larger page.

The same table or warning may stand in another chapter too, and there it is no repeat of this one.
"""

from collections import defaultdict
from collections.abc import Mapping

from occam_crawler.corpus.paragraphs import Paragraph

# These are judgements. The tests hold the kinds of page that they must tell apart.
_LEAST_TELLING_CHARS = 40
"""A shorter paragraph, such as a price or "Example:", can be the same by chance."""
_MOST_ADDED_PARAGRAPHS = 1
"""What a stretch may have in one place beyond what the chapter has there."""
_LEAST_PART_PARAGRAPHS = 5
"""So many telling paragraphs in the chapter's order are a part of it, wherever they stand."""


def repeated_places(
    own: list[Paragraph], places: Mapping[int, list[int]], source: list[Paragraph]
) -> list[int]:
    """Return the places at which a page repeats a source, within the source's own stretch.

    That is the one with the most paragraphs. A section that only the page has cuts it in parts, and
    each long part counts. `places` is `places_by_key(own)`.
    """
    stretches = _stretches(own, source, _matches(own, places, source))
    longest = max(stretches, key=len, default=None)
    parts = (each for each in stretches if each is longest or _is_long(own, each))
    return [place for part in parts for place in part]


def _is_long(own: list[Paragraph], stretch: list[int]) -> bool:
    body = [at for at in stretch if is_telling(own[at]) and not own[at].is_heading]
    return len(body) >= _LEAST_PART_PARAGRAPHS


def _matches(
    own: list[Paragraph], places: Mapping[int, list[int]], source: list[Paragraph]
) -> dict[int, int]:
    """Return the source's place for each place at which the page has the same paragraph.

    A warning that ends ten chapters matches only in this one. So a run starts at a paragraph that
    the source accounts for wherever it occurs in the page.
    """
    found: dict[int, int] = {}
    title = title_key(source)
    for key, theirs in places_by_key(source).items():
        ours, paragraph = places.get(key, []), source[theirs[0]]
        if len(ours) <= len(theirs) and (key == title or is_telling(paragraph)):
            for place, their_place in zip(ours, theirs, strict=False):
                if place not in found:
                    run = _run(own, place, source, their_place)
                    found.update({at: at + their_place - place for at in run})
    return found


def _stretches(
    own: list[Paragraph], source: list[Paragraph], matches: Mapping[int, int]
) -> list[list[int]]:
    """Group the matching places, with a cut wherever the page turns to something else."""
    stretches: list[list[int]] = []
    for place in sorted(matches):
        if stretches:
            last = stretches[-1][-1]
            ours, theirs = own[last + 1 : place], source[matches[last] + 1 : matches[place]]
            if matches[last] < matches[place] and _stands_for(ours, theirs):
                stretches[-1].append(place)
                continue
        stretches.append([place])
    return stretches


def _stands_for(ours: list[Paragraph], theirs: list[Paragraph]) -> bool:
    """Say whether what lies between two matches is the source's own text there, but for edits."""
    if len(ours) > len(theirs) + _MOST_ADDED_PARAGRAPHS:
        return False
    their_keys = {each.key for each in theirs}
    return all(each.key in their_keys for each in ours if each.is_heading)


def _run(own: list[Paragraph], place: int, source: list[Paragraph], their_place: int) -> list[int]:
    """Return the places around one at which two texts go on alike.

    The run steps over one paragraph that differs, as by the number of a footnote.
    """
    shift = their_place - place

    def is_alike(at: int) -> bool:
        is_in_both = 0 <= at < len(own) and 0 <= at + shift < len(source)
        return is_in_both and own[at].key == source[at + shift].key

    def resumes_after(at: int) -> bool:
        return is_alike(at + 1) and is_telling(own[at + 1]) and not own[at].is_heading

    start, end = place, place + 1
    while is_alike(end) or resumes_after(end):
        end += 1
    while is_alike(start - 1) and _leads_into(own[start - 1], own[start]):
        start -= 1
    return list(filter(is_alike, range(start, end)))


def _leads_into(before: Paragraph, paragraph: Paragraph) -> bool:
    """Say whether a paragraph belongs with the next, and is not the end of another part."""
    return before.is_heading or (is_telling(before) and not paragraph.is_heading)


def is_telling(paragraph: Paragraph) -> bool:
    return paragraph.is_heading or paragraph.size >= _LEAST_TELLING_CHARS


def title_key(paragraphs: list[Paragraph]) -> int | None:
    return next((each.key for each in paragraphs if each.is_heading), None)


def places_by_key(paragraphs: list[Paragraph]) -> dict[int, list[int]]:
    places = defaultdict(list)
    for place, paragraph in enumerate(paragraphs):
        places[paragraph.key].append(place)
    return dict(places)
