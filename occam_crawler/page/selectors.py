"""Users' selectors: standard CSS, and what parsel adds to it, such as `:contains(text)`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element, Node, parse


class Selectors(NamedTuple):
    """A playbook's `content_selector`, `skip_selectors` and `expect`."""

    content: str | None = None
    skip: Sequence[str] = ()
    expect: str | None = None


NO_SELECTORS = Selectors()


def check_selector(selector: str) -> str:
    """Return the selector. Raise ValueError if it is none."""
    if "\xa0" in re.sub(r"\(.*?\)|\[.*?\]", "", selector):  # CSS would read it as part of a name.
        raise ValueError(f"{selector!r} has a no-break space; replace it with a plain one")
    as_xpath(selector)
    return selector


@lru_cache(maxsize=256)
def as_xpath(selector: str) -> str | None:
    """Return the XPath for a selector that only parsel's dialect has, and None for standard CSS."""
    try:
        Element("div").select(selector)
    except ValueError as error:
        import cssselect

        try:
            xpath = cssselect.HTMLTranslator().css_to_xpath(selector, prefix="//")
            Element("div").xpath(xpath)
        except (cssselect.SelectorError, ValueError):
            raise ValueError(f"{selector!r} is not a CSS selector ({error})") from error
        return xpath
    return None


def is_in_html(selector: str, html: str) -> bool:
    return bool(select(parse(html), selector))


def select(root: Node, selector: str) -> list[Element]:
    """Return the elements under `root` that a user's selector matches."""
    xpath = as_xpath(selector)
    if xpath is None:
        return root.select(selector)
    return [e for e in root.xpath_iter(xpath) if isinstance(e, Element) and root in (*e.ancestors,)]
