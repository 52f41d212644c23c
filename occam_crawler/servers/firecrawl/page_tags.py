"""What a page's <meta> and <link> tags say, under the names that the clients read.

They are read from the HTML when a document is made, so a crawl stores nothing more for them.
"""

from occam_crawler.masking import mask_urls
from occam_crawler.page.declared import Declared
from occam_crawler.page.tags import declaring_tags
from occam_crawler.urls.parsing import resolve

_TEXTS = {
    "robots": "robots",
    "ogTitle": "og:title",
    "ogDescription": "og:description",
    "ogDeterminer": "og:determiner",
    "ogLocale": "og:locale",
    "articleSection": "article:section",
    "dcDate": "dc.date",
    "dcDateCreated": "dc.date.created",
    "dcDescription": "dc.description",
    "dcType": "dc.type",
    "dcTermsAudience": "dcterms.audience",
    "dcTermsCreated": "dcterms.created",
    "dcTermsType": "dcterms.type",
}
_JOINED = {
    "keywords": "keywords",
    "articleTag": "article:tag",
    "dcSubject": "dc.subject",
    "dcTermsKeywords": "dcterms.keywords",
    "dcTermsSubject": "dcterms.subject",
}
_URLS = {"ogUrl": "og:url", "ogImage": "og:image", "ogAudio": "og:audio", "ogVideo": "og:video"}
_MAX_LENGTH = 2000


def declared_in(html: str, url: str) -> dict[str, str | list[str]]:
    """Return the fields of `metadata` for which the page has a tag."""
    declared, base, icon = declaring_tags(html, url)
    hrefs = {field: declared.meta.get(name) for field, name in _URLS.items()}
    hrefs["favicon"] = icon
    texts = {field: declared.meta.get(name) for field, name in _TEXTS.items()}
    texts |= {field: ", ".join(_every(declared, name)) for field, name in _JOINED.items()}
    texts |= {field: resolve(href, base) for field, href in hrefs.items() if href}
    fields: dict[str, str | list[str]] = {
        field: mask_urls(text[:_MAX_LENGTH]) for field, text in texts.items() if text
    }
    if locales := _every(declared, "og:locale:alternate"):
        fields["ogLocaleAlternate"] = locales
    return fields


def _every(declared: Declared, name: str) -> list[str]:
    return list(dict.fromkeys(filter(None, declared.every_meta.get(name, ()))))
