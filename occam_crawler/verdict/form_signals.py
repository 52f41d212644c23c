"""What a page's forms say: a password or a CAPTCHA can guard the page, or only sit on it."""

from occam_crawler.page.content import Content
from occam_crawler.page.forms import PASSWORD, TEXT_FIELDS, PasswordField, password_fields
from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.signals import SHORT, STRONG, TINY, WEAK, Signal

_MESSAGE_BOX = "textarea:not([name*=captcha i])"
_USER_NAME = "input[type=email i], input[name*=user i], input[name*=login i]"
_MAX_SIGN_IN_FIELDS = 4
_DECISIVE = 10


def has_form_to_fill(content: Content) -> bool:
    """Say whether the page asks for a message, or for several fields."""
    return content.has(_MESSAGE_BOX) or content.count(TEXT_FIELDS) >= 2


def widget_signals(content: Content, vendor: str) -> list[Signal]:
    """Beside other fields a CAPTCHA guards a form; alone, it guards the page."""
    if has_form_to_fill(content):
        return []
    is_illustrated = content.has_picture and content.boilerplate
    is_alone = content.words <= TINY and not (content.has(TEXT_FIELDS) or is_illustrated)
    return [Signal(Wall.CAPTCHA, STRONG if is_alone else 1, f"{vendor}:widget", structural=True)]


def sign_in_signals(content: Content, in_title: int, in_headings: int) -> list[Signal]:
    """Weigh the page's sign-in form, given the points that its title and headings have for one."""
    if passwords := password_fields(content):
        points = _password_points(content, passwords, in_title, in_headings)
    elif in_title >= WEAK and content.boilerplate_has(PASSWORD):
        points = STRONG
    elif max(in_title, in_headings) >= WEAK and content.has(_USER_NAME):
        # The first step of a sign-in asks for a name alone, as a newsletter's form does.
        return [Signal(Wall.LOGIN, 1, "form:user_name", structural=True)]
    else:
        return []
    return [Signal(Wall.LOGIN, points, "form:password", structural=True)] if points else []


def _password_points(
    content: Content, passwords: list[PasswordField], in_title: int, in_headings: int
) -> int:
    """Return the points of a page's password fields: many if it is named as a sign-in."""
    # A form that asks for a password twice is setting one.
    single = [password for password in passwords if password.is_single]
    named = in_title + in_headings
    # A heading may be that of a box in a column, but the title is the whole page's.
    if single and (in_title >= WEAK or (in_title and in_headings >= WEAK)):
        return _DECISIVE
    if all(password.is_in_box for password in passwords):
        return 0
    if named >= WEAK:
        return STRONG
    if all(password.form_fields > _MAX_SIGN_IN_FIELDS for password in single):
        return 0
    return 1 if _has_more_than_a_form(content, is_named=named > 0) else STRONG


def _has_more_than_a_form(content: Content, *, is_named: bool) -> bool:
    # Unmarked menus add words, so with a title that speaks of a sign-in only prose counts.
    size = content.prose_words if is_named else content.words
    return size > SHORT or content.paragraphs(TINY) > 0 or content.has(_MESSAGE_BOX)
