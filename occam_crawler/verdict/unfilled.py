"""What a page's own markup says of the parts that scripts or frames have yet to fill.

Only what is plain decides a verdict. The rest is a reason for a render check.
"""

import re
from collections.abc import Iterator

from occam_crawler.page import scripts
from occam_crawler.page.asides import is_name_of_aside
from occam_crawler.page.page import Page
from occam_crawler.page.words import printable
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import path_of, resolve
from occam_crawler.verdict.outcomes import AccessOutcome, Reason
from occam_crawler.verdict.thin import PLACEHOLDERS

# Words.
_A_FEW_WORDS, _A_FEW_LINES, _SHORT_PAGE, _LONGEST = 12, 40, 120, 50_000
# Characters.
_A_SHORT_SCRIPT, _A_BUNDLE = 400, 200_000
_MAX_MARKERS, _MAX_IDS = 6, 200
_LOADING = re.compile(
    r"(?i)\W*(?:(?:now |still )?(?:loading|fetching)(?:(?: [\w,]+){0,4} ?(?:\.\.+|…))?|please wait"
    r"|(?:wird geladen|lädt|laden|chargement|cargando|caricamento|carregando|a carregar|laddar"
    r"|ładowanie|načítání|yükleniyor|загрузка|завантаження)(?:(?: \w+){0,3} ?(?:\.\.+|…))?"
    r"|(?:正在)?(?:加载|載入)中?|読み込み中|로딩 ?중|جاري التحميل)\W*"
)
_NO_PRICE_YET = re.compile(  # It starts at the zero, which lets the search skip to it.
    r"0(?:(?:(?<=[$€£¥]0)|(?<=[$€£¥] 0))[.,]00?(?!\d)|(?<![\d.,]0)[.,]00\s?[$€£])"
)
_A_TEMPLATES_FIELD = re.compile(r"\{\{ ?[\w$][^{}]{0,60}\}\}")
_BOUND = "[x-html], [x-text], [v-html], [v-text], [ng-bind], [ng-bind-html], [data-bind]"
"""The elements that Alpine, Vue, AngularJS or Knockout fills."""
_BOXES = "div, section, main, article, ul, ol, dl, table, tbody, p[id], pre[id], span[id]"
_OPTIONAL = re.compile(r"(?i)comment|more|notice|message|error")
"""In the name of a part without which a page is whole."""


def unfilled_parts(page: Page) -> list[str]:
    """Return a marker for each part that a short page plainly lacks, such as `unfilled:frame`."""
    if not is_short(page) or page.content.words > _LONGEST:
        return []
    parts = ["frame"] if has_own_frame(page) else []
    if page.markup.scripts:
        parts += [*_placeholders(page), *_awaited_boxes(page), *_scripts_work(page)]
    markers = (f"unfilled:{printable(part[:60])}" for part in parts)
    return list(dict.fromkeys(markers))[:_MAX_MARKERS]


def is_short(page: Page) -> bool:
    return page.content.prose_words <= _SHORT_PAGE


def is_loading(page: Page) -> bool:
    """Say whether a page's running scripts still have a placeholder or an element to fill."""
    if not page.markup.scripts or page.content.words > _LONGEST:
        return False
    return any(_placeholders(page)) or any(_awaited_boxes(page))


def says_it_is_loading(page: Page) -> bool:
    return page.content.words <= _LONGEST and any(_placeholders(page))


def reads_as_loading(text: str) -> bool:
    return _LOADING.fullmatch(text) is not None


def may_be_whole(page: Page, verdict: AccessOutcome) -> bool:
    """Say whether a page that was called unfinished has something to save, if no more comes."""
    if verdict.reason != Reason.JS_SHELL:
        return verdict.is_unfilled
    content = page.content
    if content.is_all_controls or page.forwards_to or not page.markup.has_expected:
        return False
    return content.words > content.link_words and not shows_a_wait(page)


def shows_a_wait(page: Page) -> bool:
    """Say whether the content has a word, a spinner or a template that stands in for more."""
    return says_it_is_loading(page) or page.content.has(PLACEHOLDERS) or "{{" in page.content.text


def is_written_to(page: Page) -> bool:
    """Say whether a page of any length shows that a script or a frame supplies a part of it.

    It has a frame of its own, a placeholder such as "$0.00" or "{{ price }}", or a script that
    sets an element.
    """
    content = page.content
    if content.words > _LONGEST:
        return False
    if has_own_frame(page) or _has_blanks(page) or any(_placeholders(page)):
        return True
    working = [script for script in _inline(page) if scripts.changes_page(script)]
    inline = [script for script in working if not scripts.makes_an_extra(script)]
    if any(scripts.writes(script) or scripts.builds_content(script) for script in inline):
        return True
    return bool(inline) and _sets_an_element(page, "\n".join(inline))


def _has_blanks(page: Page) -> bool:
    content = page.content
    if _NO_PRICE_YET.search(content.text) or _A_TEMPLATES_FIELD.search(content.text):
        return True
    return not all(map(is_name_of_aside, content.names_of_empty(_BOUND)))


def _sets_an_element(page: Page, script: str) -> bool:
    ids = page.content.attributes("[id]", "id")[:_MAX_IDS]
    names = [*(f"#{each}" for each in ids), *_empty_boxes(page)]
    return any(_is_named_in(script, name) and not is_name_of_aside(name) for name in names)


def has_empty_box(page: Page) -> bool:
    """Say whether a page has an empty menu, or an empty element that a script could look for."""
    content = page.content
    if content.generated_as or content.words > _LONGEST:
        return False  # A known generator's empty elements are anchors.
    boxes = content.names_of_empty("div[id], section[id], ul[id], tbody, [hx-get], [data-url]")
    return not all(map(is_name_of_aside, (*boxes, *content.names_of_empty_menus())))


def has_own_frame(page: Page) -> bool:
    url = page.response.url
    sources = (resolve(each, page.markup.base_url) for each in page.markup.frames if each.strip())
    own = (each for each in sources if each and each != url and same_site(each, url))
    return not all(is_name_of_aside(path_of(each)) for each in own)


def _placeholders(page: Page) -> Iterator[str]:
    names = filter(_may_hold_content, page.content.names_around(_LOADING))
    return (f"placeholder {name}" for name in names)


def _awaited_boxes(page: Page) -> Iterator[str]:
    """Yield the empty elements that a script fills unasked: with data, or on a bare page."""
    content = page.content
    is_bare = max(content.prose_words, content.link_words) <= _A_FEW_LINES
    filling = "\n".join(
        script
        for script in filter(scripts.fills_element, _inline(page))
        if (is_bare or scripts.asks_for_data(script)) and not scripts.awaits_a_person(script)
    )
    if filling:
        yield from (f"empty {name}" for name in _empty_boxes(page) if _is_named_in(filling, name))


def _empty_boxes(page: Page) -> Iterator[str]:
    return filter(_may_hold_content, page.content.names_of_empty(_BOXES))


def _may_hold_content(name: str) -> bool:
    return not (is_name_of_aside(name) or _OPTIONAL.search(name))


def _inline(page: Page) -> list[str]:
    return [script for script in page.inline_scripts if 0 < len(script) < _A_BUNDLE]


def _is_named_in(script: str, name: str) -> bool:
    """Say whether a script has an `#id` or a `.class` as it would to find that element."""
    if name.startswith("#"):
        return scripts.names_id(script, name[1:])
    return name.startswith(".") and (f'{name}"' in script or f"{name}'" in script)


def _scripts_work(page: Page) -> Iterator[str]:
    """Yield what the scripts are sure to do: write content, or send the reader elsewhere."""
    for script in _inline(page):
        if scripts.writes(script):
            if _writes_content(script, page.content.prose_words):
                yield "write"
        elif _always_forwards(script) and page.content.words <= _SHORT_PAGE:
            yield "redirect"


def _always_forwards(script: str) -> bool:
    is_plain = len(script) < _A_SHORT_SCRIPT and not scripts.is_conditional(script)
    return is_plain and scripts.forwards(script)


def _writes_content(script: str, prose_words: int) -> bool:
    """Say whether a script writes text or rows of data, and not an advertisement or a clock."""
    if scripts.makes_an_extra(script):
        return False
    is_much = scripts.words_in_strings(script) >= max(_A_FEW_WORDS, prose_words / 3)
    return is_much or scripts.loops_over_rows(script) or prose_words < _A_FEW_WORDS
