"""Collecting the evidence for each kind of wall.

Each signal earns points. The more prose a page has of its own, and the more it is shaped like an
article, the more points a case needs. The model then weighs a case that has them, unless it rests
on a vendor's machinery or a user's markers.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from occam_crawler.page.forms import PASSWORD
from occam_crawler.page.page import Page
from occam_crawler.page.usage import says_noindex
from occam_crawler.page.words import count_words, fold, printable
from occam_crawler.verdict.form_signals import has_form_to_fill, sign_in_signals
from occam_crawler.verdict.markers import Markers, Wall
from occam_crawler.verdict.markup_signals import MarkupSignals, template_signals
from occam_crawler.verdict.signals import (
    DEAD_END_LINKS,
    LONG,
    MEDIUM,
    NEAR_EMPTY,
    QUOTATIONS,
    SHORT,
    SIGNATURE,
    STRONG,
    TINY,
    VERY_LONG,
    WEAK,
    Signal,
)
from occam_crawler.verdict.text_signals import (
    Body,
    headline_signals,
    notice_signals,
    status_signal,
    title_signals,
)

# By the words of the page's own prose. One with more is never a wall.
_POINTS_NEEDED = ((TINY, 3), (SHORT, 4), (MEDIUM, 6), (LONG, 8), (VERY_LONG, 12))
_WEAK_POINTS_NEEDED = 4
_REFUSALS = (Wall.BLOCK, Wall.CHALLENGE, Wall.CAPTCHA, Wall.NOT_FOUND)
_BARE = 6
_MAX_TEXT = 8000


@dataclass
class Case:
    """The evidence that a page is one kind of wall."""

    wall: Wall
    points: int = 0
    markers: list[str] = field(default_factory=list)
    vendor: str | None = None
    structural: bool = False
    """Machinery, and not wording alone, speaks for it."""
    strongest_signal: int = 0
    is_users: bool = False
    is_addressed: bool = False
    is_titled: bool = False
    """The page's title calls it a sign-in."""

    @property
    def is_certain(self) -> bool:
        """Whether the case needs no model: it rests on a user's phrase or a vendor's machinery."""
        return self.is_users or self.vendor is not None

    @property
    def is_beyond_wording(self) -> bool:
        """Whether more than words proves it. A password field does only on a page titled so."""
        is_machinery = self.structural and (self.wall is not Wall.LOGIN or self.is_titled)
        return self.is_certain or is_machinery

    def add(self, signal: Signal) -> None:
        self.points += signal.points
        self.strongest_signal = max(self.strongest_signal, signal.points)
        self.structural |= signal.structural
        self.is_addressed |= signal.is_addressed
        self.is_users |= signal.is_users
        self.vendor = signal.vendor or self.vendor
        marker = printable(signal.text)[:120]
        if marker not in self.markers:
            self.markers.append(marker)


class Evidence:
    def __init__(self, page: Page, markers: Markers) -> None:
        self._page = page
        self._content = page.content
        self._markers = markers
        self.mentions = 0
        """Wall phrases that the page quotes or reports."""
        self.is_noindex = False
        self.cases = {wall: Case(wall) for wall in Wall}
        self.sensor: str | None = None
        """A vendor whose script the page loads."""
        self._prose = page.content.prose_words
        self.points_needed = next(
            (points for words, points in _POINTS_NEEDED if self._prose <= words), 0
        )
        self.is_padded = False
        """It is titled "not found", and its length comes from the site's menus and teasers."""
        self._read_headlines()
        if not self.points_needed:
            return
        self._credit(template_signals(page))
        # Running text alone cannot condemn a page of some length, so it is not searched.
        if self._prose <= MEDIUM or any(case.points >= WEAK for case in self.cases.values()):
            self._read_body()
            self._read_machinery()
        # This names the wall least well, so it is left until nothing else has.
        if self._may_be_notice and not self.strongest(Wall):
            text = f"{page.markup.title[:300]}. {self._content.text[:_MAX_TEXT]}"
            self._credit(notice_signals(fold(text), markers))

    def strongest(self, walls: Iterable[Wall]) -> Case | None:
        """Return the best case among `walls` that has the points."""
        proven = (self.cases[wall] for wall in walls if self._is_proven(self.cases[wall]))
        return max(proven, key=lambda case: case.points, default=None)

    @property
    def markers(self) -> list[str]:
        cases = sorted(self.cases.values(), key=lambda case: -case.points)
        return list(dict.fromkeys(marker for case in cases for marker in case.markers))

    @cached_property
    def _headings(self) -> list[str]:
        """Return the top headings or, on a page that has none, its first lines."""
        lines: Iterable[str] = [heading for heading in self._content.headings if heading.strip()]
        return [fold(line[:300]) for line in lines or islice(self._content.lines(), 2)]

    @property
    def _is_all_teasers(self) -> bool:
        content = self._content
        if content.has("pre, code"):
            return False
        teasers = content.count(":is(h2, h3, h4, h5) a[href], a[href] :is(h2, h3, h4, h5)")
        return teasers > 2 or 4 * content.link_words > content.words

    @property
    def _is_dead_end(self) -> bool:
        return self._content.words <= SHORT and len(self._page.markup.hrefs) <= DEAD_END_LINKS

    @property
    def _may_be_notice(self) -> bool:
        content = self._content
        is_brief = self._is_dead_end or (content.words <= TINY and not content.has_picture)
        return is_brief and not (
            content.has("pre, code, article, time") or has_form_to_fill(content)
        )

    def _read_headlines(self) -> None:
        title = fold(self._page.markup.title[:300])
        in_title = title_signals(title, self._markers)
        in_headings = headline_signals(self._headings, self._markers)
        self._credit(in_title + in_headings)
        names = (signal for signal in in_title + in_headings[:1] if signal.points >= SIGNATURE)
        if any(signal.wall is Wall.NOT_FOUND for signal in names):
            self.is_padded = self._prose > TINY and self._is_all_teasers
        for line in (title, *self._headings[:1]):
            signal = status_signal(line, self._page.response.url)
            if signal and self.cases[signal.wall].points < SIGNATURE:
                self._credit([signal])
        self._read_sign_in(_login_points(in_title), _login_points(in_headings))

    def _read_sign_in(self, as_title: int, as_heading: int) -> None:
        """Weigh a sign-in form, given the points that the title and the headings have for one."""
        tops = list(self._content.texts("h1")) if as_heading else []
        if len(tops) == 1:
            # A page's one top heading names it as a title does.
            top = headline_signals([fold(tops[0][:300])], self._markers)
            as_title = max(as_title, _login_points(top))
        self.cases[Wall.LOGIN].is_titled = as_title >= WEAK
        self._credit(sign_in_signals(self._content, as_title, as_heading))

    def _read_body(self) -> None:
        # On a dead end, weak signals can add up to a verdict.
        adds_up = self._is_dead_end and self._content.words > NEAR_EMPTY
        body = Body(self._running_text(), self._markers, max_hint_points=4 if adds_up else 2)
        self.mentions = body.mentions
        self._credit(body.signals)
        if self._prose > SHORT:
            return
        # A refusal that is addressed to the visitor needs no more on a page this short,
        # nor does any other notice on a dead end.
        for wall in {signal.wall for signal in body.signals if signal.is_addressed}:
            if wall in _REFUSALS or (adds_up and wall not in (Wall.LOGIN, Wall.SHELL)):
                self.cases[wall].points += 1

    def _running_text(self) -> str:
        """Return what the page says in its own voice, less its quotations and short headings."""
        content = self._content
        text = content.text[:_MAX_TEXT]
        # A server's own short error is often in a <pre>.
        quoted = f"pre, {QUOTATIONS}" if content.words > TINY else QUOTATIONS
        for sample in filter(str.strip, islice(content.texts(quoted), 20)):
            text = text.replace(sample[:_MAX_TEXT], " ")
        if content.words < NEAR_EMPTY:
            text += " " + self._page.markup.noscript_text[:_MAX_TEXT]
        has_own_words = self._prose > content.heading_words or content.link_words >= NEAR_EMPTY
        if not (has_own_words or content.has_picture):
            # With nothing of its own to say, a page is whatever its dialogs and banners say.
            text += " " + content.boilerplate_text[:_MAX_TEXT]
        text = fold(text)
        for heading in self._headings:
            if count_words(heading) <= 8:
                text = text.replace(heading, "\n", 1)
        return text

    def _read_machinery(self) -> None:
        machinery = MarkupSignals(self._page, self._markers)
        self.sensor = machinery.sensor
        self._credit(machinery.signals())
        captcha = self.cases[Wall.CAPTCHA]
        if captcha.points and not captcha.structural and has_form_to_fill(self._content):
            captcha.points = 0  # It guards that form.
        self.is_noindex = says_noindex(self._page.declared.directives_to_any_crawler)
        if self.is_noindex:
            for case in self.cases.values():
                if case.points >= WEAK and case.wall is not Wall.SHELL:
                    case.points += 1

    def _credit(self, signals: Iterable[Signal]) -> None:
        for signal in signals:
            self.cases[signal.wall].add(signal)

    def _is_proven(self, case: Case) -> bool:
        """Say whether a case has the points that a page of this length and shape needs."""
        if case.wall is Wall.NOT_FOUND and self.is_padded:
            return True
        if not self.points_needed or case.points < self.points_needed:
            return False
        is_weak = case.strongest_signal < STRONG and not case.structural
        if is_weak and not self._weak_signs_suffice(case):
            return False
        return case.points >= self.points_needed + self._article_points(case)

    def _weak_signs_suffice(self, case: Case) -> bool:
        """Say whether hints alone count. An article on cookies repeats one hint many times."""
        content = self._content
        if content.body_words <= _BARE and not content.has_picture:
            return case.strongest_signal >= WEAK
        if case.wall is Wall.ERROR and self._is_dead_end and not content.has("pre, code"):
            return case.strongest_signal >= WEAK and len(case.markers) >= 2
        asks = case.wall is not Wall.CONSENT or content.has("button, input[type=submit i]")
        return asks and len(case.markers) >= 3 and case.points >= _WEAK_POINTS_NEEDED

    def _article_points(self, case: Case) -> int:
        """Return the extra points that a wall needs, by how much the page looks like an article."""
        content = self._content
        if self._prose <= TINY or case.vendor:
            return 0
        paragraphs = content.paragraphs(25)
        signals = (
            self.mentions >= 2,
            self.mentions >= 4,
            paragraphs >= 1 and content.has("pre"),
            paragraphs >= 2 and content.has("pre"),
            paragraphs >= 2 and content.is_marked_as_article,
            paragraphs >= 1 and content.generated_as == "documentation",
            # A "not found" page often goes on with the site's latest news.
            paragraphs >= 4 and case.wall is not Wall.NOT_FOUND,
        )
        return SIGNATURE * signals.count(True)


def has_sign_in_box(page: Page, markers: Markers) -> bool:
    """Say whether a page has a subject of its own, beside the sign-in that it offers."""
    heading = fold(next(iter(page.content.texts("h1")), "")[:300])
    names = headline_signals([heading], markers)
    names += title_signals(fold(page.markup.title[:300]), markers)
    offers = page.content.has(PASSWORD) or "price" in page.content.text.lower()
    return bool(heading) and offers and not names


def _login_points(signals: Iterable[Signal]) -> int:
    return sum(signal.points for signal in signals if signal.wall is Wall.LOGIN)
