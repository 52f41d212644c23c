"""Links, images and media, as Markdown can show them and as a reader needs them."""

import re
from contextlib import suppress

from turbohtml import Element, Text

_HEADING = ":is(h1, h2, h3, h4, h5, h6)"
_PERMALINK_TEXT = frozenset({"", "#", "¶", "§", "🔗", "\u200b"})
_SCHEME = re.compile(r"[\x00-\x20]*([a-z][a-z0-9+.\t\r\n-]*):", re.IGNORECASE)
_SAFE_SCHEMES = frozenset({"http", "https", "mailto", "tel", "ftp"})
_MASKED_ADDRESS = "/cdn-cgi/l/email-protection#"
# An icon font's glyphs are in the private use area, and show as nothing without that font.
_NO_LABEL = re.compile(r"[\s\u200b-\u200d\u2060\ufeff\ue000-\uf8ff]*")
_TO_THE_TOP = re.compile(
    r"\W{0,4}(?:(?P<word>top)|(?:(?:go |jump |scroll )?(?:back )?|return )to (?:the )?top"
    r"(?: of (?:the )?page)?|top of (?:the )?page|page top"
    r"|(?:zurück )?nach oben|(?:zum )?seitenanfang"
    r"|(?:retour en )?haut de (?:la )?page|retour en haut|(?:ir|volver) arriba|torna su|naar boven"
    r"|voltar ao topo|наверх|(?:ページの?)?(?:トップ|先頭)へ(?:戻る)?|(?:返回|回到)顶部)\W{0,4}",
    re.IGNORECASE,
)


def unmask_addresses(root: Element) -> None:
    """Show the addresses that Cloudflare masks: in hex, each byte XORed with the first."""
    for element in root.select(f"[data-cfemail], a[href*='{_MASKED_ADDRESS}']"):
        shown = element.attr("data-cfemail")
        with suppress(ValueError):
            key, *masked = bytes.fromhex(shown or (element.attr("href") or "").rpartition("#")[2])
            address = bytes(byte ^ key for byte in masked).decode()
            if shown:
                element.replace_with(Text(address))
            else:
                element.attrs["href"] = f"mailto:{address}"


def tidy_links(root: Element) -> None:
    for media in root.select("img, video, audio"):
        if media.tag == "img":
            _choose_source(media)
        else:
            _link_media(media)
    for link in root.select("a"):
        _tidy_link(link)
    # Markdown has no link around blocks, so a card's link moves into its heading.
    for heading in root.select(f"a[href] {_HEADING}"):
        if card := heading.closest("a[href]"):
            heading.wrap_children(Element("a", {"href": card.attr("href")}))
            card.tag = "div"


def _tidy_link(link: Element) -> None:
    """Remove a link that only serves a browser, and unwrap one that has no label."""
    href, label = link.attr("href") or "", link.text.strip()
    is_in_title = "#" in href and link.closest(f"{_HEADING}, dt") is not None
    if is_in_title and label in _PERMALINK_TEXT:
        link.extract()
    elif href.startswith("#") and _leads_to_the_top(link, label):
        item = link.closest("li")
        (item if item and item.text.strip() == label else link).extract()
    elif is_in_title and href.startswith("#"):
        link.unwrap()
    elif not _NO_LABEL.fullmatch(label):
        link.attrs.pop("title", None)  # Beside a label, a tooltip is only noise.
        _tidy_target(link, href)
        _move_around_code(link, label)
    elif link.select_one("img, video, audio"):
        _tidy_target(link, href)
    else:
        link.unwrap()


def _leads_to_the_top(link: Element, label: str) -> bool:
    """Say whether a link within the page is a "Back to top", in words or as a picture.

    The bare word may be a name, as in a list of commands, so it must stand between blocks.
    """
    image = None if label else link.select_one("img")
    if image is not None:
        return _TO_THE_TOP.fullmatch(image.attr("alt") or image.attr("title") or "") is not None
    found = _TO_THE_TOP.fullmatch(label)
    if found is None or link.closest(f"{_HEADING}, dt, code") or link.select_one("code"):
        return False
    if found["word"] and link.closest("li, td, th"):
        return False
    beside = (link.previous_sibling, link.next_sibling)
    return not any(isinstance(node, Text) and re.search(r"\w", node.data) for node in beside)


def _tidy_target(link: Element, href: str) -> None:
    if not _is_safe(href):
        del link.attrs["href"]
    elif href != href.strip():
        link.attrs["href"] = href.strip()


def _move_around_code(link: Element, label: str) -> None:
    """Turn <code><a> into <a><code>. Markdown has no link within code."""
    code = link.parent
    if not (isinstance(code, Element) and code.tag == "code" and code.parent is not None):
        return
    if code.text.strip() == label and link.attr("href"):
        code.wrap(Element("a", {"href": link.attr("href")}))
        link.unwrap()


def _choose_source(image: Element) -> None:
    lazy = image.attr("data-src") or image.attr("data-lazy-src") or image.attr("data-original")
    candidates = (image.attr("srcset") or "").split()[:1]
    for source in (lazy, image.attr("src"), *candidates):
        if source and _is_safe(source):
            image.attrs["src"] = source
            return
    image.replace_with(Element("span", children=[Text(image.attr("alt") or "")]))


def _link_media(media: Element) -> None:
    source = media if media.attr("src") else media.select_one("source[src]")
    href = source.attr("src") if source else None
    if href and _is_safe(href):
        media.replace_with(Element("a", {"href": href}, [Text(media.attr("title") or media.tag)]))


def _is_safe(url: str) -> bool:
    scheme = _SCHEME.match(url)
    return scheme is None or scheme[1].lower() in _SAFE_SCHEMES
