"""Which pages match a site's answer to URLs that cannot exist."""

import pytest

from occam_crawler.policy.checks.wording import Pattern, Wording
from occam_crawler.urls.sections import is_home, section_of

SITE = "http://a.test"


def fits(template, first, second, page):
    """Say whether a text matches two answers. Each is the template with a value and its path."""

    def wording(path, value):
        return Wording(SITE + path, "Shop", template.format(value, path=path, url=SITE + path))

    pattern = Pattern.of(wording("/occama", first), wording("/occamb", second))
    return pattern is not None and pattern.fits(wording("/old/caf%C3%A9.html", page))


def teasers(*numbers):
    return "\n".join(f"- [Story {'abcdefg'[n]}](http://a.test/story-{n})" for n in numbers)


@pytest.mark.parametrize(
    ("template", "first", "second", "page"),
    [
        ("# Hups\n\nSivua „{path}“ ei ole. {}", "", "", ""),
        ("# ページ\n\n{url}は見つかりません。{}", "", "", ""),
        ("# Hups\n\nEi ole. [English](http://a.test/en{path}) {}", "", "", ""),
        ("# Hups\n\nSivua ei ole, tunnus {}", "8f2c-a1", "77d0-4e", "c0ffee1"),
        ("# Hups\n\nSivua ei ole. Kello on {}", "10:15", "10:15", "10:16"),
        ("# Hups\n\nSivua ei ole. {}", "Hyvää päivää", "Kiitos", "Näkemiin ja hei"),
        ("# Hups\n\nSivua ei ole.\n\n{}", teasers(0, 1, 2), teasers(0, 3, 2), teasers(4, 5, 6)),
    ],
)
def test_what_changes_between_two_answers_may_change_in_a_page(template, first, second, page):
    assert fits(template, first, second, page)


@pytest.mark.parametrize(
    ("template", "first", "second", "page"),
    [
        ("# Stock\n\nWe have {} ropes.", "0", "0", "7"),
        ("# Stock\n\nIt is {}. Request 12.", "sold out", "sold out", "in stock"),
        ("# Photo\n\n![](http://a.test/{}.jpg)", "none", "none", "boat"),
        ("# Files\n\n[Download](http://a.test/{}.zip)", "all", "all", "tides"),
        ("# Tag\n\nOur stories.\n\n{}", "", "", teasers(1)),
        ("# Products\n\n{}", teasers(0, 1), teasers(2, 3), teasers(4, 5)),
        ("# Log\n\nToday.\n\n{}", "Rain fell all day", "Wind rose at noon", "A calm sea"),
    ],
)
def test_a_word_a_number_a_picture_or_a_link_of_its_own_keeps_a_page(template, first, second, page):
    assert not fits(template, first, second, page)


def test_a_home_page_that_links_to_the_dead_url_still_matches():
    assert fits("# Home\n\n[Café](http://a.test/old/caf%C3%A9.html){}", "", "", "")


def test_the_home_pages_aliases():
    aliases = "/ /index.php /Default.aspx /en/ /pt-BR/index.html /home /?utm_source=a /?lang=de /#/"
    assert all(is_home(SITE + path) for path in aliases.split())
    others = "/about /docs/index.html /?page=about /index.php?p=7 /#/about"
    assert not any(is_home(SITE + path) for path in others.split())


@pytest.mark.parametrize(
    ("path", "beside"),
    [
        ("/docs/a.html?x=1", "/docs/*.html"),
        ("/docs/a/", "/docs/*/"),
        ("/questions/123/a-slug", "/questions/*"),
        ("/v2/guide/a", "/v2/guide/*"),
        ("/app/#/users/ann", "/app/#/users/*"),
        ("/item.php?cat=2&id=9&lang=de", "/item.php?cat=2&id=*&lang=de"),
        ("/?page=ropes", "/?page=*"),
        ("/news/list?page=2&sort=up", "/news/*"),
    ],
)
def test_a_url_is_made_up_beside_the_suspect_and_above_any_id(path, beside):
    assert section_of(SITE + path).url_for("*") == SITE + beside
