"""What a page's title, headings and text say, as points for each kind of wall."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from occam_crawler.page.words import count_words
from occam_crawler.verdict.markers import Markers, Phrase, Strength, Wall
from occam_crawler.verdict.signals import SIGNATURE, STRONG, WEAK, Signal

_TITLE_SEPARATOR = re.compile(r" [-–—:/»›>]+ |\s*[|·•]\s*|(?<=[^\x00-\x7f])[-_]")
_EXCLAMATION = re.compile(r"\b(o+ps|whoops|uh[ -]oh|oh no|sorry|please|error|http)\b")
_FILLER = re.compile(r"\b(page|the|this|that|is|we|we're|are|it|looks like|\d+)\b")
_SENTENCE_END = re.compile(r"[.!?。](?:\s|$)|\n")
_QUOTES = tuple("\"“‘«„「『`'")
# Words after which a wall's phrase is being talked about, and not said to the visitor.
_REPORTING = re.compile(
    r"\b(if|when|whenever|why|whether|says?|saying|said|reads?|reading|such as|phrases?|wording"
    r"|messages?|tells?|telling|told|asks?|asking|asked|wants?|claims?|claiming|announc\w+|means?"
    r"|wenn|falls|lorsque|cuando|если)\b"
)
_STATUS_NUMBER = re.compile(
    r"(?:^|(?:\b(?:chyba|fel|feil|fejl|virhe|hiba|eroare|hata|viga|klaida|kļūda|greška|napaka|lỗi"
    r"|erro|kesalahan|помилка|грешка|σφάλμα|שגיאה|خطأ|خطای)|错误|錯誤|エラー|오류)\W*)(40[34])(?![\d.,]\d|\w*\d)"
    r"(?= ?[-–:|!(]| ?[^\x00-\x7f]|$)"
)
_MAX_SAYS_POINTS = 6
_HEADLINE_POINTS = {
    Strength.SAYS: ((2, SIGNATURE), (6, STRONG)),
    Strength.TITLES: ((0, SIGNATURE), (2, WEAK)),
    Strength.HINTS: ((0, WEAK), (3, 1)),
}
"""The most other words that a headline can have, and the points that its phrase then earns."""

_Hit = tuple[Phrase, re.Match[str]]


def title_signals(title: str, markers: Markers) -> list[Signal]:
    # Before a colon stands a site's name or an article's subject, so only what follows one counts.
    after_colon = title.split(": ", 1)[1:]
    return headline_signals([*_TITLE_SEPARATOR.split(title), *after_colon], markers)


def status_signal(line: str, url: str) -> Signal | None:
    """Return a signal for a status code in a short headline, unless it is a page number."""
    found = _STATUS_NUMBER.search(line)
    if not found or found[1] in url or count_words(line) > 8:
        return None
    return Signal(Wall.NOT_FOUND if found[1] == "404" else Wall.BLOCK, STRONG, found[1])


def headline_signals(lines: Sequence[str], markers: Markers) -> list[Signal]:
    """Return one signal for each wall, from the line that names it best."""
    best: dict[Wall, Signal] = {}
    for line in lines:
        hits = _said_in(line, _naming_walls(markers, line))
        for phrase, found in hits:
            points = _headline_points(phrase.strength, found[0], _rest_of(line, phrase, hits))
            if points > (best[phrase.wall].points if phrase.wall in best else 0):
                best[phrase.wall] = _signal(phrase, points, found, phrase.strength is Strength.SAYS)
    return list(best.values())


def _said_in(text: str, phrases: Iterable[Phrase]) -> list[_Hit]:
    """Return the phrases that a text says itself, and does not only quote or report."""
    matches = ((phrase, phrase.search(text)) for phrase in phrases)
    return [(p, found) for p, found in matches if found and not _is_mention(text, found.start())]


def _rest_of(line: str, phrase: Phrase, hits: list[_Hit]) -> str:
    """Return what else a line says. "Error 404: page not found" says one thing twice."""
    for other, found in hits:
        is_synonym = other.wall is phrase.wall and other.strength is not Strength.HINTS
        if other is phrase or is_synonym:
            line = line.replace(found[0], " ", 1)
    return line


class Body:
    """The signs in running text."""

    def __init__(self, text: str, markers: Markers, max_hint_points: int) -> None:
        self.mentions = 0
        """Wall phrases that are quoted or reported, as in an article about walls."""
        self.signals = list(self._read(text, markers, max_hint_points))

    def _read(self, text: str, markers: Markers, max_hint_points: int) -> Iterator[Signal]:
        earned: dict[tuple[Wall, bool], int] = defaultdict(int)
        taken: dict[Wall, list[tuple[int, int]]] = defaultdict(list)
        phrases = _naming_walls(markers, text)
        for phrase in sorted(phrases, key=lambda each: each.strength is not Strength.SAYS):
            found = phrase.search(text)
            if found is None:
                continue
            if phrase.strength is not Strength.HINTS and _is_mention(text, found.start()):
                self.mentions += 1
                continue
            says = phrase.strength is Strength.SAYS or (
                phrase.strength is Strength.TITLES and _is_sentence(text, found)
            )
            room = (_MAX_SAYS_POINTS if says else max_hint_points) - earned[phrase.wall, says]
            is_counted = any(_overlap(found.span(), span) for span in taken[phrase.wall])
            points = 0 if is_counted else min(STRONG if says else 1, room)
            earned[phrase.wall, says] += points
            taken[phrase.wall].append(found.span())
            yield _signal(phrase, points, found, says)


def notice_signals(text: str, markers: Markers) -> list[Signal]:
    """Return a signal for each wall that the text both hints at and apologises for.

    Sites word their notices in endless ways, but nearly all say that something has failed, and
    then either "sorry" or what to do about it.
    """
    phrases = list(markers.phrases_in(text))
    signals = []
    for wall in dict.fromkeys(p.wall for p in phrases if p.strength is Strength.REGRETS):
        hits = _said_in(text, (phrase for phrase in phrases if phrase.wall is wall))
        regrets = [found for p, found in hits if p.strength is Strength.REGRETS]
        pairs = ((a, b) for a in regrets for _, b in hits if not _overlap(a.span(), b.span()))
        is_users = not all(phrase.is_bundled for phrase, _ in hits)
        if pair := next(pairs, None):
            signals.append(Signal(wall, STRONG, f"{pair[0][0]} + {pair[1][0]}", is_users=is_users))
    return signals


def _signal(phrase: Phrase, points: int, found: re.Match[str], says: bool) -> Signal:
    return Signal(phrase.wall, points, found[0].strip(), says, is_users=not phrase.is_bundled)


def _naming_walls(markers: Markers, text: str) -> Iterator[Phrase]:
    return (p for p in markers.phrases_in(text) if p.strength is not Strength.REGRETS)


def _overlap(span: tuple[int, int], other: tuple[int, int]) -> bool:
    return span[0] < other[1] and other[0] < span[1]


def _headline_points(strength: Strength, name: str, rest: str) -> int:
    """Score a phrase by how little else its headline says."""
    rest = _EXCLAMATION.sub(" ", rest)
    if strength is not Strength.HINTS:
        rest = _FILLER.sub(" ", rest)
    elif name.isdigit():  # "404" alone is strong, but "Page 404" may follow "Page 403".
        return 0 if count_words(rest) else STRONG
    other_words = count_words(rest)
    return next((points for most, points in _HEADLINE_POINTS[strength] if other_words <= most), 0)


def _is_mention(text: str, start: int) -> bool:
    """Say whether the phrase at `start` is quoted or reported."""
    before = _SENTENCE_END.split(text[max(0, start - 70) : start])[-1]
    is_quoted = before.endswith(_QUOTES) or before.count('"') % 2 == 1
    return is_quoted or before.count("“") > before.count("”") or bool(_REPORTING.search(before))


def _is_sentence(text: str, found: re.Match[str]) -> bool:
    """Say whether a phrase is all of its sentence."""
    before = _SENTENCE_END.split(text[max(0, found.start() - 40) : found.start()])[-1]
    after = _SENTENCE_END.split(text[found.end() : found.end() + 40])[0]
    return count_words(_FILLER.sub(" ", _EXCLAMATION.sub(" ", f"{before} {after}"))) == 0
