"""Weighing the signs that a page is a wall against how much the page has to say.

No single sign proves anything. Each earns points for one kind of wall, and the more prose a page
has of its own, and the more it is shaped like an article, the more points a wall needs.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from occam_crawler.access.content import text_of
from occam_crawler.access.markers import Markers, Phrase, Strength, Wall
from occam_crawler.access.page import Page
from occam_crawler.access.words import count_words, fold, printable

# (at most this many words of prose, points needed). A page with more is never a wall.
_POINTS_NEEDED = ((40, 3), (130, 4), (250, 6), (600, 8))
_ARTICLE_POINTS = 4
_SIGNATURE_POINTS = 4
_BODY_POINTS = {Strength.SAYS: 3, Strength.TITLES: 1, Strength.HINTS: 1}
_WHOLE_LINE_POINTS = {Strength.SAYS: 4, Strength.TITLES: 4, Strength.HINTS: 2}
_MAX_WEAK_POINTS = 2
_MAX_SAYS_POINTS = 6
_NEAR_EMPTY = 15
_MAX_TEXT = 8000

_TITLE_SEPARATOR = re.compile(r" [-–—:/»›>]+ |\s*[|·•_]\s*")
_FILLER = re.compile(r"\b(o+ps|whoops|uh oh|sorry|please|error|http|page|the|we're|we are|\d+)\b")
_SENTENCE_END = re.compile(r"[.!?。](?:\s|$)|\n")
_QUOTES = "\"“‘«„「『`'"
# Words after which a wall's phrase is being talked about, and not said to the visitor.
_REPORTING = re.compile(
    r"\b(if|when|whenever|why|whether|says?|saying|said|reads?|reading|such as|phrases?|wording"
    r"|messages?|tells?|telling|told|asks?|asking|asked|claims?|claiming|announc\w+|means?"
    r"|wenn|falls|si|lorsque|cuando|если)\b"
)
_SETS_COOKIE = re.compile(r"""document(\.cookie|\[["']cookie["']\])\s*=(?!=)""")
_NAVIGATES = re.compile(
    r"location\s*(\.\s*(reload|replace|assign)\s*\(|(\.\s*href\s*)?=(?!=))|history\.go\(|\.submit\("
)
_TEXT_FIELDS = (
    "textarea:not([name*=captcha i]), input:not([type]):not([name*=captcha i]),"
    "input:is([type=text i], [type=email i], [type=tel i], [type=password i]):not([name*=captcha i])"
)


@dataclass
class Case:
    """The case that a page is one kind of wall."""

    wall: Wall
    points: int = 0
    markers: list[str] = field(default_factory=list)
    vendor: str | None = None
    structural: bool = False
    """Machinery, and not wording alone, speaks for it."""

    def add(self, points: int, marker: str) -> None:
        self.points += points
        marker = printable(marker)[:120]
        if marker not in self.markers:
            self.markers.append(marker)


class Evidence:
    def __init__(self, page: Page, markers: Markers) -> None:
        self._page = page
        self._markers = markers
        self._mentions = 0
        self.cases = {wall: Case(wall) for wall in Wall}
        self.sensor: str | None = None
        """A vendor whose script the page loads."""
        self._needed = next(
            (points for words, points in _POINTS_NEEDED if page.content.prose_words <= words), None
        )
        if self._needed is not None:
            self._read_wording()
            self._read_machinery()
            self._read_forms()
            self._needed += _ARTICLE_POINTS * self._is_article()

    def strongest(self, walls: Iterable[Wall], discount: int = 0) -> Case | None:
        """Return the best case among `walls` that has the points, `discount` fewer than usual."""
        best = max((self.cases[wall] for wall in walls), key=lambda case: case.points)
        return best if self._needed and best.points >= self._needed - discount else None

    @property
    def markers(self) -> list[str]:
        cases = sorted(self.cases.values(), key=lambda case: -case.points)
        return list(dict.fromkeys(marker for case in cases for marker in case.markers))

    def _read_wording(self) -> None:
        content = self._page.content
        title = fold(self._page.markup.title[:300])
        headings = [fold(heading[:300]) for heading in content.headings]
        text = content.text[:_MAX_TEXT]
        if content.words < _NEAR_EMPTY:
            text += " " + self._page.markup.noscript_text[:_MAX_TEXT]
        if content.prose_words - content.heading_words <= 0 and content.link_words < _NEAR_EMPTY:
            # With nothing of its own to say, a page is whatever its dialogs and banners say.
            text += " " + content.furniture_text[:_MAX_TEXT]
        text = fold(text)
        phrases = list(self._markers.phrases_in(" ".join((title, *headings, text))))
        if not phrases:
            return
        if not any(headings):
            headings = [
                fold(line) for line, _ in zip(content.root.stripped_strings, range(2), strict=False)
            ]
        self._read_headlines(_TITLE_SEPARATOR.split(title), phrases)
        self._read_headlines(headings, phrases)
        self._read_body(text, headings, phrases)

    def _read_headlines(self, lines: Sequence[str], phrases: Sequence[Phrase]) -> None:
        """Credit each wall once for the line that names it best."""
        best: dict[Wall, tuple[int, str]] = {}
        for line in lines:
            for phrase in phrases:
                if (found := phrase.regex.search(line)) and not _is_mention(line, found.start()):
                    rest = count_words(_FILLER.sub(" ", phrase.regex.sub(" ", line)))
                    scored = (_headline_points(phrase.strength, rest), found[0])
                    best[phrase.wall] = max(best.get(phrase.wall, scored), scored)
        for wall, (points, marker) in best.items():
            if points:
                self.cases[wall].add(points, marker)

    def _read_body(self, text: str, headings: Sequence[str], phrases: Sequence[Phrase]) -> None:
        for heading in filter(None, headings):
            if count_words(heading) <= 8:
                text = text.replace(heading, "\n", 1)
        earned: dict[tuple[Wall, bool], int] = defaultdict(int)
        taken: dict[Wall, list[range]] = defaultdict(list)
        for phrase in sorted(phrases, key=lambda phrase: phrase.strength is not Strength.SAYS):
            found = phrase.regex.search(text)
            if not found:
                continue
            if phrase.strength is not Strength.HINTS and _is_mention(text, found.start()):
                self._mentions += 1
                continue
            says = phrase.strength is Strength.SAYS
            points = _BODY_POINTS[phrase.strength]
            if any(found.start() < s.stop and s.start < found.end() for s in taken[phrase.wall]):
                points = 0
            elif phrase.strength is Strength.TITLES and _is_sentence(text, found):
                says, points = True, _BODY_POINTS[Strength.SAYS]
            room = (_MAX_SAYS_POINTS if says else _MAX_WEAK_POINTS) - earned[phrase.wall, says]
            earned[phrase.wall, says] += min(points, room)
            taken[phrase.wall].append(range(*found.span()))
            self.cases[phrase.wall].add(min(points, room), found[0])
        # A refusal that is addressed to the visitor needs no second sign on a page this short.
        if self._page.content.prose_words <= _POINTS_NEEDED[1][0]:
            for wall in (Wall.BLOCK, Wall.CHALLENGE, Wall.CAPTCHA):
                self.cases[wall].points += bool(earned[wall, True])

    def _read_machinery(self) -> None:
        page = self._page
        machinery = page.header_lines + page.machinery
        widget = None
        for vendor in self._markers.vendors:
            if any(text in machinery for text in vendor.sensors):
                self.sensor = self.sensor or vendor.name
            if not widget and any(text in machinery for text in vendor.widgets):
                widget = vendor.name
            for wall, texts in vendor.walls.items():
                if text := next((text for text in texts if text in machinery), None):
                    self._add_structure(wall, _SIGNATURE_POINTS, f"{vendor.name}:{text}")
                    self.cases[wall].vendor = vendor.name
        # Beside other fields a CAPTCHA guards a form; alone, it guards the page.
        if (
            widget
            and len(page.content.root.select(_TEXT_FIELDS)) < 2
            and not self._has_message_box()
        ):
            is_alone = page.content.words <= _POINTS_NEEDED[0][0] and not page.content.has(
                _TEXT_FIELDS
            )
            self._add_structure(Wall.CAPTCHA, 3 if is_alone else 1, f"{widget}:widget")
        elif not self.cases[Wall.CAPTCHA].structural and page.content.has("form") and widget:
            self.cases[Wall.CAPTCHA].points = 0
        if page.content.words <= _POINTS_NEEDED[0][0] and self._sets_cookie_and_reloads():
            is_bare = len(page.markup.hrefs) <= 3 and not page.content.has("button")
            self._add_structure(Wall.CHALLENGE, 4 if is_bare else 1, "script:cookie_and_reload")

    def _sets_cookie_and_reloads(self) -> bool:
        script = self._page.inline_script
        reloads = self._page.markup.refresh or _NAVIGATES.search(script)
        return bool(reloads and _SETS_COOKIE.search(script))

    def _has_message_box(self) -> bool:
        return self._page.content.has("textarea:not([name*=captcha i])")

    def _read_forms(self) -> None:
        content = self._page.content
        login = self.cases[Wall.LOGIN]
        if content.has("input[type=password i]"):
            self._add_structure(Wall.LOGIN, 3 if content.words <= 120 else 1, "form:password")
        elif content.has("input[type=email i], input[name*=user i], input[name*=login i]"):
            # The first step of a sign-in asks for a name alone, as a newsletter's form does.
            login.points += login.points >= _WHOLE_LINE_POINTS[Strength.HINTS]

    def _add_structure(self, wall: Wall, points: int, marker: str) -> None:
        self.cases[wall].add(points, marker)
        self.cases[wall].structural = True

    def _is_article(self) -> bool:
        content = self._page.content
        if content.prose_words <= _POINTS_NEEDED[0][0]:
            return False
        paragraphs = sum(count_words(text_of(p)) >= 25 for p in content.root.select("p"))
        is_marked = content.root.tag == "article" or content.has("article, time, [rel=author]")
        return (
            self._mentions >= 2
            or (content.has("pre, code") and paragraphs >= 1)
            or paragraphs >= (2 if is_marked else 4)
        )


def _headline_points(strength: Strength, other_words: int) -> int:
    if other_words == 0:
        return _WHOLE_LINE_POINTS[strength]
    if strength is Strength.SAYS:
        return 3 if other_words <= 6 else 0
    return 1 if other_words <= 3 else 0


def _is_mention(text: str, start: int) -> bool:
    """Say whether the phrase at `start` is quoted or reported."""
    sentence = _SENTENCE_END.split(text[max(0, start - 70) : start])[-1]
    is_quoted = sentence.rstrip().endswith(tuple(_QUOTES)) or sentence.count('"') % 2 == 1
    return (
        is_quoted or sentence.count("“") > sentence.count("”") or bool(_REPORTING.search(sentence))
    )


def _is_sentence(text: str, found: re.Match[str]) -> bool:
    """Say whether a phrase is all of its sentence."""
    before = _SENTENCE_END.split(text[max(0, found.start() - 40) : found.start()])[-1]
    after = _SENTENCE_END.split(text[found.end() : found.end() + 40])[0]
    return count_words(_FILLER.sub(" ", f"{before} {after}")) == 0
