"""The inventory spares queries, and never changes what they find."""

import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st

from occam_crawler import judge_page
from occam_crawler.page.inventory import Inventory, Names, bare_form

NAMES = ("tab", "Tab", "nav-tabs", "nav_tabs", "a.b", "é", "İ", "-", "x,y", "")
TESTS = (
    *(".tab", ".Tab", "#tab", ".nav-tabs", ".é", r".a\.b", "p", "[class*=tab]", "[id^=Ta]"),
    *("[class$='tabs']", "[class*=TAB i]", "[class~='a.b']", "[id='x,y']", "[class*='b n']"),
    *(":not(.tab)", ":is(.tab, #tab)", ":has(> .nav-tabs)", ":not([class*=tab], p)"),
    *("p[id]", "p[class='tab'][id]", "div[title]", "p[class='']"),
)
values = st.lists(st.sampled_from(NAMES), max_size=2).map(" ".join)
tags = st.builds('<{} class="{}" id="{}">'.format, st.sampled_from(("p", "div")), values, values)
alternatives = st.lists(st.sampled_from(TESTS), min_size=1, max_size=2).map(" ".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(("", "<!doctype html>", "<template>")),
    st.lists(tags, max_size=4),
    st.lists(alternatives, min_size=1, max_size=3).map(", ".join),
)
def test_it_selects_what_the_parser_does(start, tags, selector):
    document = turbohtml.parse(start + "".join(tags))
    assert Inventory(document).select(document, selector) == document.select(selector)


@pytest.mark.parametrize(
    ("selector", "possible"),
    [
        (".tabs, .menu, [role=tab]", ".menu, [role=tab]"),
        ("#menu, div.tabs > p, [class*=wall i]", ""),
        ("#top :is(.tabs, p), p:not(.tabs)", "#top :is(.tabs, p), p:not(.tabs)"),
    ],
)
def test_it_leaves_out_what_needs_a_name_that_the_page_lacks(selector, possible):
    document = turbohtml.parse("<div id=top class='menu wide'><p>")
    assert Inventory(document).possible(selector) == possible


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(values, max_size=4), st.lists(st.sampled_from(("tab", "vt", "a", "é")), max_size=2))
def test_it_finds_each_name_that_has_a_part(classes, parts):
    names = set(" ".join(classes).split())
    expected = [name for name in names if any(part in bare_form(name) for part in parts)]
    assert sorted(Names(classes).spellings_with(parts)) == sorted(expected)


def test_a_menu_is_still_known_by_its_name_among_thousands_of_suspect_names():
    banners = "".join(f"<i class=n{number}-cookie-banner></i>" for number in range(3000))
    prose = "<p>The harbour office publishes its tide tables for each month.</p>"
    page = f"<h1>Tides</h1><div class=Site_Nav><a href=/shop>Shop</a></div>{prose * 30}{banners}"
    markdown = judge_page(page, "http://a.test/").markdown
    assert "tide tables" in markdown and "Shop" not in markdown
