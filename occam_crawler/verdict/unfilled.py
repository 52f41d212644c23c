"""The signs that scripts or frames will add to a page that already has some content."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from occam_crawler.page.page import Page
from occam_crawler.page.words import count_words, printable
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import part_of, path_of, resolve
from occam_crawler.verdict.thin import MOUNT_POINTS, PLACEHOLDERS

SIGN = "unfilled:"
"""It starts the marker of each sign."""

_SHORT_PAGE = 120
_LONGEST = 50_000
_A_FEW_WORDS, _A_FEW_LINES = 12, 40
_MAX_SIGNS = 6
_LOADING = re.compile(
    r"(?i)\W*(?:(?:now |still )?(?:loading|fetching)(?:(?: [\w,]+){0,4} ?(?:\.\.+|…))?|please wait"
    r"|(?:wird geladen|lädt|laden|chargement|cargando|caricamento|carregando|a carregar|laddar"
    r"|ładowanie|načítání|yükleniyor|загрузка|завантаження)(?:(?: \w+){0,3} ?(?:\.\.+|…))?"
    r"|(?:正在)?(?:加载|載入)中?|読み込み中|로딩 ?중|جاري التحميل)\W*"
)
_CONTAINERS = "div, section, main, article, ul, ol, dl, table, tbody, nav, p[id], pre[id], span[id]"
_FILLS = re.compile(
    r"innerHTML|insertAdjacent|\.append\w*\(|replaceChildren|\.html\(|\.load\(|\.mount\(|render\w*\("
    r"|textContent ?=|innerText ?=|insertRow|DataTable\("
)
_BUILDS = re.compile(r"""insertAdjacentHTML|createElement\(["'](?:a|p|li|tr|h\d|article)["']""")
_WRITES = re.compile(r"document\.write(?:ln)?\(")
_TAG_OR_CODE = re.compile(r"<[^<>]*>|\\.")
_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`]*)`""")
_WRITES_DATA = re.compile(r"(?s)(?:\bfor ?\(|\.forEach\(|\.map\().{0,300}<(?:p|li|tr|div|a|h\d)\b")
_EMBEDS = re.compile(
    r"(?i)<(?:scr|ifr|link|style|object|embed)|%3Cscr|(?<![a-z])ads?(?![a-z])|advert|adserv|sponsor"
    r"|banner|doubleclick|counter|mailto|Date\(|Year\(|fromCharCode"
)
_FORWARDS = re.compile(r"location(?:\.href)? ?=(?!=)|location\.(?:replace|assign)\(")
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
    markup, content = page.markup, page.content
    for frame in _own(page, markup.frames):
        if not _HOLDS_ADS.search(path_of(frame).lower()):
            yield Sign(f"frame {part_of(frame).partition('/')[2] or '/'}", True)
    if not markup.scripts:
        return
    for name in content.names_around(_LOADING):
        yield Sign(f"placeholder {name}", not _HOLDS_EXTRAS.search(name.lower()))
    loads_own_script = any(_own(page, page.script_sources))
    scripts = [script for script in page.inline_scripts if len(script) < 200_000]
    filling = "\n".join(filter(_FILLS.search, scripts))
    for name in content.names_of_empty(PLACEHOLDERS):
        yield Sign(f"placeholder {name}")
    if filling or loads_own_script:
        yield from _containers(page, filling, loads_own_script)
    for script in scripts:
        if _WRITES.search(script):
            if _writes_content(script, content.prose_words):
                yield Sign(f"write {_hash(script)}", True)
        elif _BUILDS.search(script):
            yield Sign(f"script {_hash(script)}")
        elif len(script) < 400 and content.words <= _SHORT_PAGE and _FORWARDS.search(script):
            yield Sign(f"redirect {_hash(script)}", not re.search("click|change|submit|if", script))
    if loads_own_script and content.words < _A_FEW_WORDS and not content.has_picture:
        yield Sign("few words")


def _containers(page: Page, filling: str, loads_own_script: bool) -> Iterator[Sign]:
    content = page.content
    anchors = content.names_of_empty("span[id]")
    for name in content.names_of_empty(_CONTAINERS):
        label = name.lower()
        if _HOLDS_NO_CONTENT.search(label):
            continue
        spellings = (f'"{name[1:]}"', f"'{name[1:]}'") if name.startswith("#") else ()
        if name[0] in "#." and any(s in filling for s in (*spellings, f'{name}"', f"{name}'")):
            is_bare = content.prose_words <= _A_FEW_LINES and content.link_words <= _A_FEW_LINES
            yield Sign(f"empty {name}", is_bare or bool(_HOLDS_CONTENT.search(label)))
        elif name in ("tbody", "table") or (
            loads_own_script
            and ((name.startswith("#") and name not in anchors) or _HOLDS_CONTENT.search(label))
        ):
            yield Sign(f"empty {name}")
    fetching = f"{MOUNT_POINTS}, [hx-get], turbo-frame[src], include-fragment, div[data-url]"
    for name in (*content.names_of_empty(fetching), *content.names_of_empty_menus()):
        yield Sign(f"empty {name}")


def _writes_content(script: str, prose_words: int) -> bool:
    """Say whether a script writes text or rows of data, and not an advertisement or a clock."""
    if _EMBEDS.search(script):
        return False
    strings = " ".join(map("".join, _STRING.findall(script[:_LONGEST])))
    words = count_words(_TAG_OR_CODE.sub(" ", strings))
    is_much = words >= max(_A_FEW_WORDS, prose_words / 3)
    return is_much or bool(_WRITES_DATA.search(script[:_LONGEST])) or prose_words < _A_FEW_WORDS


def _own(page: Page, sources: list[str]) -> Iterator[str]:
    urls = (resolve(source, page.markup.base_url) for source in sources if source.strip())
    return (
        url
        for url in urls
        if url and url != page.response.url and same_site(url, page.response.url)
    )


def _hash(script: str) -> str:
    """Hash the start of a script into letters, because a sign's digits are ignored."""
    number = crc32(re.sub(r"""(["']).*?(\1|$)|\d+|\s+""", "", script[:60]).encode(errors="replace"))
    return str(number)[-6:].translate(str.maketrans("0123456789", "abcdefghij"))
