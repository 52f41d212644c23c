"""Detecting an empty app shell, or a page with only boilerplate."""

import re
from typing import NamedTuple

from occam_crawler.page import scripts
from occam_crawler.page.content import unlinked_text
from occam_crawler.page.page import Page
from occam_crawler.page.words import count_words
from occam_crawler.verdict.evidence import Case
from occam_crawler.verdict.outcomes import Reason
from occam_crawler.verdict.signals import SIGNATURE, STRONG

MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #react-root, #app-root, #q-app, #mount,"
    "app-root, [data-reactroot], [ng-view], [ui-view], router-outlet"
)
PLACEHOLDERS = "[aria-busy=true], [class*=skeleton i], [class*=spinner i], [role=progressbar]"
_UNFILLED_TEMPLATE = re.compile(r"\{\{[^{}]{1,60}\}\}")
_CONTAINERS = ":is(div, section, article, ul, tbody, main, p)[id]"
_A_FEW_TILES = 6
# Words.
_STRAY, _A_SENTENCE, _A_FEW_SENTENCES, _A_NOTICE, _A_PARAGRAPH = 4, 8, 25, 35, 60


class Thinness(NamedTuple):
    reason: Reason
    is_certain: bool = False
    """There is nothing to save, whatever the model thinks."""
    is_guess: bool = False
    """Small real pages often look the same."""


def thinness(page: Page, shell: Case) -> Thinness | None:
    """Return why the page seems to have nothing of its own to show, or None if it has something.

    `shell` holds the wording that asks for scripts or promises content to come.
    """
    reason = _thin_reason(page, shell)
    if reason is None:
        return Thinness(Reason.JS_SHELL, is_guess=True) if _may_be_filled(page) else None
    # The model learnt from no rendered page, so it cannot tell better than these rules there.
    return Thinness(reason, is_certain=page.response.rendered or _has_nothing_to_save(page))


def margin_text(page: Page) -> str:
    """Return what the page says beside its main content, as in an <aside>, less its links."""
    return " ".join(map(unlinked_text, page.content.margins))


def _has_nothing_to_save(page: Page) -> bool:
    content = page.content
    if page.markup.is_viewer or content.is_all_controls or page.forwards_to:
        return True
    return content.words == 0 and count_words(margin_text(page)) <= _A_FEW_SENTENCES


def _may_be_filled(page: Page) -> bool:
    """Say whether a page of a few words has a bare container, and a script that cannot be seen."""
    content = page.content
    if page.response.rendered or content.words > 2 * _A_PARAGRAPH or not page.loads_scripts:
        return False
    if content.body_words >= _A_SENTENCE:
        return False
    return not _is_whole_in_few_words(page) and bool(content.ids_of_empty(_CONTAINERS))


def _thin_reason(page: Page, shell: Case) -> Reason | None:
    content = page.content
    has_scripts = bool(page.markup.scripts)
    if page.markup.is_viewer:
        return Reason.BOILERPLATE_ONLY
    if content.is_all_controls:
        return Reason.JS_SHELL if has_scripts else Reason.BOILERPLATE_ONLY
    if _is_frame_around_nothing(page):
        return Reason.JS_SHELL
    if content.words > 2 * _A_PARAGRAPH:
        return Reason.JS_SHELL if _is_empty_app_amid_menus(page) else None
    if (has_scripts or shell.strongest_signal >= STRONG) and _awaits_script(page, shell):
        return Reason.JS_SHELL
    if page.forwards_to:
        return Reason.BOILERPLATE_ONLY
    return None if _is_a_pictures_page(page) else _if_no_body(page)


def _is_frame_around_nothing(page: Page) -> bool:
    """Say whether a page has only a few links, and a frame or a script to bring the rest."""
    content = page.content
    if page.response.rendered or content.prose_words > 0 or content.words > _A_FEW_SENTENCES:
        return False
    if _has_tiles(page) or content.has("li a, :is(h1, h2, h3) a"):
        return False
    if page.markup.frames and page.markup.scripts:
        return True
    return content.count("a[href]") == 1 and page.navigates


def _is_empty_app_amid_menus(page: Page) -> bool:
    """Say whether a page's many words are only those of menus that are not marked as such."""
    if not page.markup.scripts or page.response.rendered:
        return False
    return page.content.prose_words <= _A_FEW_SENTENCES and page.content.has_empty(MOUNT_POINTS)


def _is_a_pictures_page(page: Page) -> bool:
    """Say whether a picture is the content: it has a heading, or the page has nothing else."""
    content = page.content
    is_alone = not (page.markup.scripts or content.boilerplate)
    return content.has_picture and (content.heading_words > 0 or is_alone)


def _if_no_body(page: Page) -> Reason | None:
    """Name a page whose content is only links within itself, or only a template's headings."""
    content = page.content
    is_all_links = content.link_words == content.words
    leads_nowhere = is_all_links and not content.has("a[href]:not([href^='#'])")
    if content.body_words > 0 and not leads_nowhere:
        return None
    if content.boilerplate_text.strip() and not _may_be_filled(page):
        return Reason.BOILERPLATE_ONLY
    if page.markup.scripts:
        return Reason.JS_SHELL
    return Reason.BOILERPLATE_ONLY if leads_nowhere else None


def _awaits_script(page: Page, shell: Case) -> bool:
    """Say whether a short page's content has yet to come, by its words or else by its markup."""
    content, is_rendered = page.content, page.response.rendered
    room = _A_FEW_SENTENCES if is_rendered else _A_NOTICE
    if shell.points >= STRONG and content.prose_words <= room:
        return not is_rendered or content.body_words <= _A_FEW_SENTENCES
    if _says_little_but_wait(page, shell) or _is_unfilled_template(page):
        return True
    if is_rendered:
        # The scripts have had their turn, so an element that is still empty awaits nothing.
        is_bare = content.body_words < _A_SENTENCE and not content.has_picture
        return is_bare and content.has(PLACEHOLDERS)
    return _has_room_for_content(page)


def _says_little_but_wait(page: Page, shell: Case) -> bool:
    """Say whether a page promises content, and has too few other words for that to be an aside."""
    content = page.content
    if not shell.points:
        return False
    return (
        content.body_words <= _A_SENTENCE
        or (content.body_words <= _A_FEW_SENTENCES and page.navigates)
        or (shell.points >= SIGNATURE and content.prose_words <= _A_PARAGRAPH)
    )


def _is_unfilled_template(page: Page) -> bool:
    """Say whether over a tenth of a page's words are such as `{{ name }}`, outside any code."""
    content = page.content
    if content.has("pre, code"):
        return False
    return 10 * len(_UNFILLED_TEMPLATE.findall(content.text)) > content.body_words > 0


def _has_room_for_content(page: Page) -> bool:
    """Say whether a page whose scripts have not run is mostly an empty place for their work."""
    content, words = page.content, page.content.body_words
    if words <= _A_PARAGRAPH and content.has_empty(MOUNT_POINTS):
        return True
    if content.words == 0 and (content.tag != "body" or content.has("div")):
        return True
    if _is_whole_in_few_words(page):
        return False
    if words <= _A_FEW_SENTENCES and (content.has(PLACEHOLDERS) or _script_fills_element(page)):
        return True
    if content.has("p, li, h1, h2, h3, pre, td"):
        return False
    # With no heading or paragraph, a stray word is a carousel's label, and a few links are a menu.
    is_a_menu = content.link_words == content.words <= _A_FEW_SENTENCES
    return words < _STRAY or (is_a_menu and page.loads_scripts)


def _is_whole_in_few_words(page: Page) -> bool:
    """Say whether it is a contact form or a wall of tiles, which keep room for messages."""
    return page.content.has("form textarea") or _has_tiles(page)


def _has_tiles(page: Page) -> bool:
    return page.content.count("a[href] img") >= _A_FEW_TILES


def _script_fills_element(page: Page) -> bool:
    """Say whether a script names an element that is all but empty."""
    ids = page.content.ids_of_empty(_CONTAINERS)
    return any(scripts.names_id(page.inline_script, each) for each in ids[:20])
