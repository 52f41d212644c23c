"""What a page's title, headings and text say, as points for each kind of wall."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from occam_crawler.page.words import count_words
from occam_crawler.verdict.markers import Markers, Phrase, Strength, Wall
from occam_crawler.verdict.signals import STRONG, Signal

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
        matches = ((phrase, phrase.search(line)) for phrase in _naming_walls(markers, line))
        hits = [
            (p, found) for p, found in matches if found and not _is_mention(line, found.start())
        ]
        for phrase, found in hits:
            # "Error 404: page not found" says one thing twice, and nothing else.
            rest = line
            for other, its in hits:
                if other is phrase or (
                    other.wall is phrase.wall and other.strength is not Strength.HINTS
                ):
                    rest = rest.replace(its[0], " ", 1)
            points = _headline_points(phrase.strength, found[0], rest)
            if points > (best[phrase.wall].points if phrase.wall in best else 0):
                best[phrase.wall] = _signal(phrase, points, found, phrase.strength is Strength.SAYS)
    return list(best.values())


class Body:
    """The signs in running text."""

    def __init__(self, text: str, markers: Markers, max_hint_points: int) -> None:
        self.mentions = 0
        """Wall phrases that are quoted or reported, as in an article about walls."""
        self.signals = list(self._read(text, markers, max_hint_points))

    def _read(self, text: str, markers: Markers, max_hint_points: int) -> Iterator[Signal]:
        earned: dict[tuple[Wall, bool], int] = defaultdict(int)
        taken: dict[Wall, list[tuple[int, int]]] = defaultdict(list)
        for phrase in sorted(
            _naming_walls(markers, text), key=lambda p: p.strength is not Strength.SAYS
        ):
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
        matches = ((p, p.search(text)) for p in phrases if p.wall is wall)
        hits = [
            (p, found) for p, found in matches if found and not _is_mention(text, found.start())
        ]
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
    rest = _EXCLAMATION.sub(" ", rest)
    if strength is Strength.HINTS:
        # No filler is forgiven here: "Page 404" may well be the page after "Page 403".
        if name.isdigit():
            return 0 if count_words(rest) else 3
        return {0: 2, 1: 1, 2: 1, 3: 1}.get(count_words(rest), 0)
    other_words = count_words(_FILLER.sub(" ", rest))
    if strength is Strength.SAYS:
        return 4 if other_words <= 2 else 3 if other_words <= 6 else 0
    return 4 if other_words == 0 else 2 if other_words <= 2 else 0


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
