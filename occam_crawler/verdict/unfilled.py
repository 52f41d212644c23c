"""The signs that scripts or frames will add to a page that already has some content."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from occam_crawler.page import scripts
from occam_crawler.page.page import Page
from occam_crawler.page.words import printable
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import part_of, path_of, resolve
from occam_crawler.verdict.thin import MOUNT_POINTS, PLACEHOLDERS

SIGN = "unfilled:"
"""It starts the marker of each sign."""

# Words.
_A_FEW_WORDS, _A_FEW_LINES, _SHORT_PAGE, _LONGEST = 12, 40, 120, 50_000
# Characters.
_A_SHORT_SCRIPT, _A_BUNDLE = 400, 200_000
_MAX_SIGNS = 6
_LOADING = re.compile(
    r"(?i)\W*(?:(?:now |still )?(?:loading|fetching)(?:(?: [\w,]+){0,4} ?(?:\.\.+|…))?|please wait"
    r"|(?:wird geladen|lädt|laden|chargement|cargando|caricamento|carregando|a carregar|laddar"
    r"|ładowanie|načítání|yükleniyor|загрузка|завантаження)(?:(?: \w+){0,3} ?(?:\.\.+|…))?"
    r"|(?:正在)?(?:加载|載入)中?|読み込み中|로딩 ?중|جاري التحميل)\W*"
)
_CONTAINERS = "div, section, main, article, ul, ol, dl, table, tbody, nav, p[id], pre[id], span[id]"
_FETCHING = f"{MOUNT_POINTS}, [hx-get], turbo-frame[src], include-fragment, div[data-url]"
_HOLDS_CONTENT = re.compile(
    r"content|list|results|items|products|posts|articles|table|grid|feed|comments|reviews|price"
    r"|main|app|data|body|detail|out|text|story"
)
_HOLDS_NO_CONTENT = re.compile(
    r"(?<![a-z])ads?(?![a-z])|advert|gpt|banner|captcha|cookie|consent|modal|overlay|popup|toast"
    r"|share|social|map|video|player|icon|spacer|clear|error|message|status|anchor|top|search"
    r"|fb-root|notif|notice|script|header|footer"
)
_HOLDS_EXTRAS = re.compile(r"comment|disqus|facebook|twitter|social|related|reload|more")
_HOLDS_ADS = re.compile(r"(?<![a-z])(ads?|adv|reklam\w*|werbung|banners?|advert\w*)(?![a-z])")


class Sign(NamedTuple):
    name: str
    """The same on every page of one template."""
    is_strong: bool = False
    """On a short page, it is reason enough not to call that page whole."""


def signs_of_more(page: Page, *, weak_too: bool) -> list[Sign]:
    """Return the strong signs of a short page or, with `weak_too`, any page's. Strongest first."""
    is_short = page.content.prose_words <= _SHORT_PAGE
    if not (is_short or weak_too) or page.content.words > _LONGEST:
        return []
    found = {
        Sign(SIGN + printable(re.sub(r"\d+", "0", name[:60])), is_strong and is_short): None
        for name, is_strong in _signs(page)
        # A known generator's empty elements are anchors, and its scripts add only buttons.
        if is_strong or not page.content.generated_as
    }
    signs = sorted(found, key=lambda sign: not sign.is_strong)
    return [sign for sign in signs if weak_too or sign.is_strong][:_MAX_SIGNS]


def is_loading(page: Page) -> bool:
    """Say whether a page's running scripts still have an element to fill."""
    kinds = ("placeholder", "empty")
    signs = _signs(page) if page.content.words <= _LONGEST else ()
    return any(sign.is_strong and sign.name.startswith(kinds) for sign in signs)


def _signs(page: Page) -> Iterator[Sign]:
    content = page.content
    yield from _frames(page)
    if not page.markup.scripts:
        return
    for name in content.names_around(_LOADING):
        yield Sign(f"placeholder {name}", is_strong=not _HOLDS_EXTRAS.search(name.lower()))
    for name in content.names_of_empty(PLACEHOLDERS):
        yield Sign(f"placeholder {name}")
    loads_own_script = any(_own(page, page.script_sources))
    inline = [script for script in page.inline_scripts if len(script) < _A_BUNDLE]
    filling = "\n".join(filter(scripts.fills_element, inline))
    if filling or loads_own_script:
        yield from _empty_containers(page, filling, loads_own_script)
    yield from filter(None, (_scripts_sign(script, page) for script in inline))
    if loads_own_script and content.words < _A_FEW_WORDS and not content.has_picture:
        yield Sign("few words")


def _frames(page: Page) -> Iterator[Sign]:
    for frame in _own(page, page.markup.frames):
        if not _HOLDS_ADS.search(path_of(frame).lower()):
            yield Sign(f"frame {part_of(frame).partition('/')[2] or '/'}", is_strong=True)


def _empty_containers(page: Page, filling: str, loads_own_script: bool) -> Iterator[Sign]:
    """Yield a sign for each empty element that a script may fill.

    `filling` is the source of the inline scripts that put something in an element.
    """
    content = page.content
    anchors = content.names_of_empty("span[id]")
    is_bare = max(content.prose_words, content.link_words) <= _A_FEW_LINES
    for name in content.names_of_empty(_CONTAINERS):
        if _HOLDS_NO_CONTENT.search(name.lower()):
            continue
        is_for_content = bool(_HOLDS_CONTENT.search(name.lower()))
        can_be_found = name.startswith("#") and name not in anchors
        if _is_named_in(filling, name):
            yield Sign(f"empty {name}", is_strong=is_bare or is_for_content)
        elif name in ("tbody", "table") or (loads_own_script and (can_be_found or is_for_content)):
            yield Sign(f"empty {name}")
    for name in (*content.names_of_empty(_FETCHING), *content.names_of_empty_menus()):
        yield Sign(f"empty {name}")


def _is_named_in(script: str, name: str) -> bool:
    """Say whether a script has an `#id` or a `.class` as it would to find that element."""
    if name.startswith("#"):
        ends = (f'{name}"', f"{name}'", f'"{name[1:]}"', f"'{name[1:]}'")
        return any(end in script for end in ends)
    return name.startswith(".") and (f'{name}"' in script or f"{name}'" in script)


def _scripts_sign(script: str, page: Page) -> Sign | None:
    """Return a sign if a script writes or builds content, or sends a short page elsewhere."""
    if scripts.writes(script):
        is_content = _writes_content(script, page.content.prose_words)
        return Sign(f"write {scripts.label_of(script)}", is_strong=True) if is_content else None
    if scripts.builds_content(script):
        return Sign(f"script {scripts.label_of(script)}")
    is_short = len(script) < _A_SHORT_SCRIPT and page.content.words <= _SHORT_PAGE
    if is_short and scripts.forwards(script):
        is_certain = not scripts.is_conditional(script)
        return Sign(f"redirect {scripts.label_of(script)}", is_strong=is_certain)
    return None


def _writes_content(script: str, prose_words: int) -> bool:
    """Say whether a script writes text or rows of data, and not an advertisement or a clock."""
    if scripts.makes_an_extra(script):
        return False
    is_much = scripts.words_in_strings(script) >= max(_A_FEW_WORDS, prose_words / 3)
    return is_much or scripts.loops_over_rows(script) or prose_words < _A_FEW_WORDS


def _own(page: Page, sources: list[str]) -> Iterator[str]:
    urls = (resolve(source, page.markup.base_url) for source in sources if source.strip())
    return (
        url
        for url in urls
        if url and url != page.response.url and same_site(url, page.response.url)
    )
