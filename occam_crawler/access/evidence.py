"""Weighing the signs that a page is a wall against how much the page has to say.

No single sign proves anything. Each earns points for one kind of wall, and the more prose a page
has of its own, and the more it is shaped like an article, the more points a wall needs.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from occam_crawler.access.content import text_of
from occam_crawler.access.markers import Markers, Wall
from occam_crawler.access.page import Page
from occam_crawler.access.wording import Body, Sign, headline_signs, title_signs
from occam_crawler.access.words import count_words, fold, printable

# Words of the page's own prose. One with more than _LONG is never a wall.
_NEAR_EMPTY, _TINY, _SHORT, _MEDIUM, _LONG = 15, 40, 130, 250, 600
_POINTS_NEEDED = ((_TINY, 3), (_SHORT, 4), (_MEDIUM, 6), (_LONG, 8))
_SIGNATURE_POINTS = 4
_STRONG_SIGN = 3
_WEAK_POINTS_NEEDED = 4
_BARE = 6
_MAX_TEXT = 8000
_DEAD_END_LINKS = 8

_SETS_COOKIE = re.compile(r"""document(\.cookie|\[["']cookie["']\])\s*=(?!=)""")
_NAVIGATES = re.compile(
    r"location\s*(\.\s*(reload|replace|assign)\s*\(|(\.\s*href\s*)?=(?!=))|history\.go\(|\.submit\("
)
_STATUS_NUMBER = re.compile(
    r"(?:^|(?:\b(?:chyba|fel|feil|fejl|virhe|hiba|eroare|hata|viga|klaida|kļūda|greška|napaka|lỗi"
    r"|erro|kesalahan|помилка|грешка|σφάλμα|שגיאה|خطأ|خطای)|错误|錯誤|エラー|오류)\W*)(40[34])(?![\d.,]\d|\w*\d)"
    r"(?= ?[-–:|!(]| ?[^\x00-\x7f]|$)"
)
_NOINDEX = re.compile(r"<meta[^>]{0,80}noindex")
# What templates call themselves, in any language.
_TEMPLATE_NAMES = {
    Wall.LOGIN: re.compile(
        r"(?<!\S)([\w-]*(account|customers?|page|user)[-_]+)?(log|sign)-?in([-_]page)?(?!\S)"
    ),
    Wall.NOT_FOUND: re.compile(
        r"(?<!\S)((error|template|page)[-_]*404|404[-_]*page|(page[-_]*)?not[-_]*found)(?!\S)"
    ),
    Wall.ERROR: re.compile(
        r"(?<!\S)(error[-_]*page|page[-_]*error|maintenance([-_]*(page|mode))?)(?!\S)"
    ),
}
_MESSAGE_BOX = "textarea:not([name*=captcha i])"
_TEXT_FIELDS = (
    "input:is(:not([type]), [type=text i], [type=email i], [type=tel i], [type=password i])"
    ":not([name*=captcha i])"
)
_SEARCH_BOX = "[name=q], [name=s], [name*=search i], [name*=query i]"
_PASSWORD = "input[type=password i]"


@dataclass
class Case:
    """The case that a page is one kind of wall."""

    wall: Wall
    points: int = 0
    markers: list[str] = field(default_factory=list)
    vendor: str | None = None
    structural: bool = False
    """Machinery, and not wording alone, speaks for it."""
    strongest_sign: int = 0

    def add(self, points: int, marker: str) -> None:
        self.points += points
        self.strongest_sign = max(self.strongest_sign, points)
        marker = printable(marker)[:120]
        if marker not in self.markers:
            self.markers.append(marker)


class Evidence:
    def __init__(self, page: Page, markers: Markers) -> None:
        self._page = page
        self._content = page.content
        self._markers = markers
        self._mentions = 0
        self.cases = {wall: Case(wall) for wall in Wall}
        self.sensor: str | None = None
        """A vendor whose script the page loads."""
        self._prose = page.content.prose_words
        self._needed = next((points for words, points in _POINTS_NEEDED if self._prose <= words), 0)
        if not self._needed:
            return
        self._read_headlines()
        self._read_status_numbers()
        self._read_template_name()
        self._read_forms()
        # Running text alone cannot condemn a page of some length, so it is not searched.
        if self._prose <= _MEDIUM or any(case.points >= 2 for case in self.cases.values()):
            self._read_body()
            self._read_machinery()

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
        """The top headings or, on a page that has none, its first lines."""
        headings = [heading for heading in self._content.headings if heading.strip()]
        return [
            fold(line[:300]) for line in headings or islice(self._content.root.stripped_strings, 2)
        ]

    def _read_headlines(self) -> None:
        self._credit(title_signs(fold(self._page.markup.title[:300]), self._markers))
        self._credit(headline_signs(self._headings, self._markers))

    def _read_body(self) -> None:
        content, markup = self._content, self._page.markup
        text = content.text[:_MAX_TEXT]
        if content.words > _TINY:
            for sample in content.root.select("pre")[:20]:
                text = text.replace(text_of(sample), " ")
        if content.words < _NEAR_EMPTY:
            text += " " + markup.noscript_text[:_MAX_TEXT]
        if (
            self._prose <= content.heading_words
            and content.link_words < _NEAR_EMPTY
            and not content.has_picture
        ):
            # With nothing of its own to say, a page is whatever its dialogs and banners say.
            text += " " + content.furniture_text[:_MAX_TEXT]
        text = fold(text)
        for heading in self._headings:
            if count_words(heading) <= 8:
                text = text.replace(heading, "\n", 1)
        # A wall stands apart from its site. On such a page, weak signs can add up to a verdict.
        is_dead_end = _NEAR_EMPTY < content.words <= _SHORT and len(markup.hrefs) <= _DEAD_END_LINKS
        body = Body(text, self._markers, max_hint_points=4 if is_dead_end else 2)
        self._mentions = body.mentions
        self._credit(body.signs)
        if self._prose <= _SHORT:
            # A refusal that is addressed to the visitor needs no second sign on a page this short.
            addressed = {sign.wall for sign in body.signs if sign.is_addressed}
            for wall in addressed & {Wall.BLOCK, Wall.CHALLENGE, Wall.CAPTCHA}:
                self.cases[wall].points += 1

    def _read_template_name(self) -> None:
        for wall, pattern in _TEMPLATE_NAMES.items():
            name = pattern.search(self._page.markup.template_names)
            # Some sites call a visitor who has signed in "login".
            if name and (wall is not Wall.LOGIN or self._content.has(_PASSWORD)):
                self._add_structure(wall, _SIGNATURE_POINTS, f"template:{name[0]}")

    def _read_status_numbers(self) -> None:
        """A status in a short title means the same in any language, unless it numbers the page."""
        for line in (fold(self._page.markup.title[:300]), *self._headings[:1]):
            found = _STATUS_NUMBER.search(line)
            if found and found[1] not in self._page.url and count_words(line) <= 8:
                case = self.cases[Wall.NOT_FOUND if found[1] == "404" else Wall.BLOCK]
                case.add(_STRONG_SIGN if case.points < _SIGNATURE_POINTS else 0, found[1])

    def _read_machinery(self) -> None:
        machinery = self._page.header_lines + self._page.machinery
        widget = None
        for vendor in self._markers.vendors:
            if any(text in machinery for text in vendor.sensors):
                self.sensor = self.sensor or vendor.name
            if any(text in machinery for text in vendor.widgets):
                widget = widget or vendor.name
            for wall, texts in vendor.walls.items():
                if text := next((text for text in texts if text in machinery), None):
                    self._add_structure(wall, _SIGNATURE_POINTS, f"{vendor.name}:{text}")
                    self.cases[wall].vendor = vendor.name
        # A script may put the widget in later, which leaves a form with only the word in its tags.
        is_bare_form = len(self._page.markup.hrefs) <= _DEAD_END_LINKS and self._content.has("form")
        if widget := widget or ("captcha" if is_bare_form and "captcha" in machinery else None):
            self._read_captcha(widget)
        if self._content.words <= _TINY and self._sets_cookie_and_reloads():
            is_bare = len(self._page.markup.hrefs) <= 3 and not self._content.has("button")
            self._add_structure(Wall.CHALLENGE, 4 if is_bare else 1, "script:cookie_and_reload")
        if _NOINDEX.search(machinery):
            for case in self.cases.values():
                case.points += case.points >= 2 and case.wall is not Wall.SHELL

    def _read_captcha(self, widget: str) -> None:
        """Beside other fields a CAPTCHA guards a form; alone, it guards the page."""
        content, captcha = self._content, self.cases[Wall.CAPTCHA]
        fields = len([f for f in content.root.select(_TEXT_FIELDS) if not f.matches(_SEARCH_BOX)])
        if fields < 2 and not content.has(_MESSAGE_BOX):
            is_alone = (
                content.words <= _TINY
                and not fields
                and not (content.has_picture and content.furniture)
            )
            self._add_structure(Wall.CAPTCHA, 3 if is_alone else 1, f"{widget}:widget")
        elif not captcha.structural:
            captcha.points = 0

    def _sets_cookie_and_reloads(self) -> bool:
        script = self._page.inline_script
        reloads = self._page.markup.refresh or _NAVIGATES.search(script)
        return bool(reloads and _SETS_COOKIE.search(script))

    def _read_forms(self) -> None:
        content, login = self._content, self.cases[Wall.LOGIN]
        if passwords := content.root.select(_PASSWORD):
            forms = [password.closest("form") for password in passwords]
            # A form that asks for a password twice is setting one.
            signs_in = any(forms.count(form) == 1 for form in forms[:10])
            # Unmarked menus add words, so with a title that speaks of it only prose counts.
            size = self._prose if login.points else content.words
            is_all_there_is = size <= _SHORT and not self._paragraphs(_TINY)
            if signs_in or login.points >= 2:
                self._add_structure(
                    Wall.LOGIN, 3 if is_all_there_is or login.points >= 2 else 1, "form:password"
                )
        elif login.points >= 2 and content.has(
            "input[type=email i], input[name*=user i], input[name*=login i]"
        ):
            # The first step of a sign-in asks for a name alone, as a newsletter's form does.
            self._add_structure(Wall.LOGIN, 1, "form:user_name")

    def _credit(self, signs: Iterable[Sign]) -> None:
        for sign in signs:
            self.cases[sign.wall].add(sign.points, sign.text)

    def _add_structure(self, wall: Wall, points: int, marker: str) -> None:
        self.cases[wall].add(points, marker)
        self.cases[wall].structural = True

    def _is_proven(self, case: Case) -> bool:
        if not self._needed or case.points < self._needed:
            return False
        is_weak = case.strongest_sign < _STRONG_SIGN and not case.structural
        if is_weak and not self._weak_signs_suffice(case):
            return False
        return case.points >= self._needed + self._article_points(case)

    def _weak_signs_suffice(self, case: Case) -> bool:
        """A page can be about cookies or robots, and then says that one word over and over."""
        content = self._content
        if content.words - content.heading_words <= _BARE and not content.has_picture:
            return case.strongest_sign >= 2
        asks = case.wall is not Wall.CONSENT or content.has("button, input[type=submit i]")
        return asks and len(case.markers) >= 3 and case.points >= _WEAK_POINTS_NEEDED

    def _article_points(self, case: Case) -> int:
        """Return the points that a wall needs on top, for as far as the page is like an article."""
        content = self._content
        if self._prose <= _TINY or case.vendor:
            return 0
        paragraphs = self._paragraphs(25)
        is_marked = content.root.tag == "article" or content.has("article, time, [rel=author]")
        signs = (
            self._mentions >= 2,
            self._mentions >= 4,
            paragraphs >= 1 and content.has("pre"),
            paragraphs >= 2 and content.has("pre"),
            paragraphs >= 2 and is_marked,
            # A "not found" page often goes on with the site's latest news.
            paragraphs >= 4 and case.wall is not Wall.NOT_FOUND,
        )
        return 4 * sum(signs)

    def _paragraphs(self, words: int) -> int:
        return sum(count_words(text_of(p)) >= words for p in self._content.root.select("p"))
