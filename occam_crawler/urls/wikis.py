"""The URLs of MediaWiki's and DokuWiki's tools, which edit, compare and list pages."""

import re
from urllib.parse import unquote

from occam_crawler.urls.parsing import path_of
from occam_crawler.urls.traps import parameters_of

_SPECIAL = re.compile(
    r"(?:^|/)(?:Special|Spezial|Spécial|Especial|Speciale|Служебная):"
    r"(?!MyLanguage/|FilePath/|Redirect/)"  # These lead on to an article or a file.
)
_MEDIAWIKI_VIEWS = frozenset({"oldid", "diff", "printable", "veaction", "mobileaction"})


def is_wiki_article(url: str, title: str, wiki: str) -> bool:
    """Say whether a link leads to the article that its `title` attribute names, as wikis' do."""
    parameters = parameters_of(url)
    name = "id" if wiki == "dokuwiki" else "title"
    # MediaWiki's special pages have a namespace, whose name depends on the language.
    if not title or parameters.keys() - {name} or (wiki == "mediawiki" and ":" in title):
        return False
    address = unquote(parameters.get(name) or path_of(url))
    return f"/{address}".endswith("/" + title.replace(" ", "_"))


def is_wiki_tool(url: str, wiki: str) -> bool:
    """Say whether a link leads to a tool, on a page that says that this wiki program made it."""
    parameters = parameters_of(url)
    if wiki == "dokuwiki":
        return "do" in parameters or "rev" in parameters
    title = unquote(parameters.get("title") or path_of(url))
    if _SPECIAL.search(title):
        return True
    # A link to a missing page leads to the page, if that has been written since.
    if "redlink" in parameters and ":" not in title:
        return False
    is_view = not _MEDIAWIKI_VIEWS.isdisjoint(parameters)
    return is_view or parameters.get("action", "view") != "view"
