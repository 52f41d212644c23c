"""The forms in a page's content."""

import re
from dataclasses import dataclass

from turbohtml import Element

from occam_crawler.page.content import Content
from occam_crawler.page.words import count_words

PASSWORD = "input[type=password i]"
TEXT_FIELDS = (
    "input:is(:not([type]), [type=text i], [type=email i], [type=tel i], [type=password i])"
    ":not([name*=captcha i], [name=q], [name=s], [name*=search i], [name*=query i])"
)
# Where a site keeps the sign-in box that all its pages have.
_BOX_NAME = re.compile(
    r"head|(?<![a-z])top|pop-?up|overlay|dialog|drop-?down|lightbox", re.IGNORECASE
)
_MAX_PASSWORDS = 10


@dataclass(frozen=True)
class PasswordField:
    is_single: bool
    """Its form asks for no other password."""
    form_fields: int
    """The text fields of its form, or 0 if it is in none."""
    is_in_box: bool
    """It is in a header or a pop-up that is the lesser part of the page."""


def password_fields(content: Content) -> list[PasswordField]:
    """Return the first few password fields."""
    fields = content.root.select(PASSWORD)
    forms = [field.closest("form") for field in fields]
    return [
        PasswordField(
            is_single=forms.count(form) == 1,
            form_fields=len(form.select(TEXT_FIELDS)) if form else 0,
            is_in_box=_is_in_box(field, content),
        )
        for field, form in zip(fields[:_MAX_PASSWORDS], forms, strict=False)
    ]


def _is_in_box(field: Element, content: Content) -> bool:
    return any(
        _BOX_NAME.search(f"{around.attr('id') or ''} {around.attr('class') or ''}")
        and 2 * count_words(around.text) < content.words
        for around in field.ancestors
        if isinstance(around, Element)
    )
