"""Detecting an empty app shell, or a page with only boilerplate."""

import re

from occam_crawler.page.page import Page
from occam_crawler.verdict.evidence import Case
from occam_crawler.verdict.markup_signals import navigates
from occam_crawler.verdict.outcomes import Reason

MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #react-root, #app-root, #q-app, #mount,"
    "app-root, [data-reactroot], [ng-view], [ui-view], router-outlet"
)
PLACEHOLDERS = "[aria-busy=true], [class*=skeleton i], [class*=spinner i], [role=progressbar]"
_UNFILLED_TEMPLATE = re.compile(r"\{\{[^{}]{1,60}\}\}")
_NAMED = 4
"""The points of a title that says nothing else."""
_A_FEW_TILES = 6
_A_SENTENCE = 8
_A_FEW_SENTENCES = 25
_A_PARAGRAPH = 60


def thin_reason(page: Page, shell: Case) -> Reason | None:
    """Return why the page has nothing of its own to show, or None if it has something.

    `shell` holds the wording that asks for scripts or promises content to come.
    """
    content = page.content
    scripted = bool(page.markup.scripts)
    if page.markup.is_viewer:
        return Reason.BOILERPLATE_ONLY
    if content.is_all_controls:
        return Reason.JS_SHELL if scripted else Reason.BOILERPLATE_ONLY
    if _is_frame_around_nothing(page):
        return Reason.JS_SHELL
    if content.words > 2 * _A_PARAGRAPH:
        # Menus that are not marked as such can surround an empty app with many words.
        is_all_links = (
            scripted and not page.response.rendered and content.prose_words <= _A_FEW_SENTENCES
        )
        return Reason.JS_SHELL if is_all_links and content.has_empty(MOUNT_POINTS) else None
    if (scripted or shell.strongest_signal >= 3) and _awaits_script(page, shell):
        return Reason.JS_SHELL
    if page.forwards_to:
        return Reason.BOILERPLATE_ONLY
    if content.has_picture and (content.heading_words or not (scripted or content.boilerplate)):
        return None
    body_words = content.words - content.heading_words
    has_surroundings = scripted or bool(content.boilerplate_text.strip())
    leads_nowhere = content.link_words == content.words and not content.has(
        "a[href]:not([href^='#'])"
    )
    if leads_nowhere or (has_surroundings and body_words <= 0):
        is_app = scripted and not content.boilerplate_text.strip()
        return Reason.JS_SHELL if is_app else Reason.BOILERPLATE_ONLY
    return None


def _is_frame_around_nothing(page: Page) -> bool:
    """Say whether a page has only a few links, and a frame or a script to bring the rest."""
    content = page.content
    if page.response.rendered or content.prose_words > 0 or content.words > _A_FEW_SENTENCES:
        return False
    if content.count("a[href] img") >= _A_FEW_TILES or content.has("li a, :is(h1, h2, h3) a"):
        return False
    return bool(page.markup.frames and page.markup.scripts) or (
        content.count("a[href]") == 1 and navigates(page)
    )


def _awaits_script(page: Page, shell: Case) -> bool:
    content = page.content
    words = content.words - content.heading_words
    if shell.points >= 3 and content.prose_words <= _A_FEW_SENTENCES + 10 * (
        not page.response.rendered
    ):
        return not page.response.rendered or words <= _A_FEW_SENTENCES
    if shell.points and words <= _A_SENTENCE:
        return True
    if shell.points and words <= _A_FEW_SENTENCES and navigates(page):
        return True
    if shell.points >= _NAMED and content.prose_words <= _A_PARAGRAPH:
        return True
    unfilled = 0 if content.has("pre, code") else len(_UNFILLED_TEMPLATE.findall(content.text))
    if unfilled * 10 > words > 0:
        return True
    if page.response.rendered:
        # The scripts have had their turn, so an element that is still empty awaits nothing.
        return words < _A_SENTENCE and content.has(PLACEHOLDERS) and not content.has_picture
    if words <= _A_PARAGRAPH and content.has_empty(MOUNT_POINTS):
        return True
    if content.words == 0 and (content.tag != "body" or content.has("div")):
        return True
    # A contact form and a wall of tiles are whole pages of few words, with room kept for messages.
    if content.has("form textarea") or content.count("a[href] img") >= _A_FEW_TILES:
        return False
    if words <= _A_FEW_SENTENCES and (content.has(PLACEHOLDERS) or _script_fills_element(page)):
        return True
    # A stray word or two, with no heading or paragraph: the labels of a carousel or a skip link.
    return words < 4 and not content.has("p, li, h1, h2, h3, pre, td")


def _script_fills_element(page: Page) -> bool:
    """Say whether a script names an element that is all but empty."""
    names = page.content.ids_of_empty(":is(div, section, article, ul, tbody, main, p)[id]")
    script = page.inline_script
    if any(re.search(rf"""["'#]{re.escape(name)}["']""", script) for name in names[:20]):
        return True
    # What an outside script does cannot be seen, but a bare container is there to be filled.
    is_loaded = page.loads_scripts
    return (
        is_loaded and bool(names) and page.content.words - page.content.heading_words < _A_SENTENCE
    )
