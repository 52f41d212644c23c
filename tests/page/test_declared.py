"""Declared data is read once, in the same way for metadata and for records."""

import html
import json
import random

import pytest

from occam_crawler import extract, judge_page
from occam_crawler.page.linked_data import values_in
from tests.support import pages

URL = "https://shop.example/kettle"
NAME = "Kettle, ] // not /* a comment */ --> ]]> ;,} &copy=1"
DATA = {
    "@type": "Product",
    "name": "Kettle",
    "description": NAME,
    "offers": {"@type": "Offer", "price": "19.90", "priceCurrency": "GBP"},
}
GOOD = json.dumps(DATA)
OTHER = '{"@type": "BreadcrumbList"}'
FAULTS = {
    "CDATA in line comments": f"//<![CDATA[\n{GOOD}\n//]]>",
    "CDATA in one line": f"//<![CDATA[{GOOD}//]]>",
    "CDATA in block comments": f"/*<![CDATA[*/{GOOD}/*]]>*/",
    "bare CDATA": f"<![CDATA[[{GOOD}]]]>",
    "an HTML comment": f"<!--\n{GOOD}\n-->",
    "a block comment": f"/* {GOOD} */",
    "a semicolon": f"{GOOD};",
    "a byte order mark": f"\ufeff{GOOD}",
    "trailing commas": f"[{GOOD[:-2]},\n}},}},]",
    "a missing comma": GOOD.replace('"Kettle",', '"Kettle"\n'),
    "a missing value": GOOD.replace('"name"', '"sku": , "name"'),
    "a missing brace": GOOD[:-1],
    "a brace too many": f"{GOOD}}}",
    "comments": GOOD.replace('"name"', '// It\'s {its} "name"\n/* : */ "name"'),
    "an old copy in a comment": f"/* {GOOD.replace('19.90', '5').replace('*/', '')} */ {GOOD}",
    "several objects": f"{OTHER}\n{GOOD},{OTHER};",
    "a broken neighbour": f'[{{"price": 1,299.00}}, {GOOD}]',
    "escaped quotes": html.escape(GOOD),
    "numbered quotes": GOOD.replace('"', "&#34;"),
    "single quotes": GOOD.replace('"', "'"),
    "bare keys": GOOD.replace('"offers"', "offers").replace('"price"', "price"),
    "encoded twice": json.dumps(GOOD),
}


def page_with(script, kind="application/ld+json"):
    tag = f'<script type="{kind}">{script}</script>'
    return pages.distinct("Kettle").replace("</body>", "") + tag


def read_both(markup):
    (record,) = extract(markup.encode(), URL, "product")
    return judge_page(markup.encode(), URL).metadata["description"], record


@pytest.mark.parametrize("script", FAULTS.values(), ids=FAULTS)
def test_faulty_json_ld_is_read_by_metadata_and_records_alike(script):
    description, record = read_both(page_with(script))
    assert (description, record["price"]) == (NAME, "19.90")


@pytest.mark.parametrize("kind", ["Application/LD+JSON", " application/ld+json; charset=utf-8"])
def test_a_scripts_type_may_be_spelt_oddly(kind):
    description, record = read_both(page_with(GOOD, kind))
    assert (description, record["price"]) == (NAME, "19.90")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('"A 55" screen, in black"', 'A 55" screen, in black'),
        ('"They said "no", and left"', 'They said "no", and left'),
        ('"The "Anvil""', 'The "Anvil"'),
        ('"<a href="https://a.example">"', '<a href="https://a.example">'),
        (r'"C:\Users \u00e9 it\'s"', r"C:\Users é it's"),
        ('"two\nlines &quot;"', "two\nlines &quot;"),
        ("3.350", "3.350"),
    ],
)
def test_a_value_is_read_as_it_was_written(written, value):
    assert values_in(f'{{"a": {written}, "b": 1,}}') == [{"a": value, "b": 1}]


@pytest.mark.parametrize(
    "script", ['{"price": "19', '{"price": 19', '{"price": 1,299.00}', '{"price": {{ price }}}', ""]
)
def test_a_value_that_is_cut_short_or_unclear_is_not_guessed(script):
    assert values_in(script) == []


def test_what_follows_a_stray_brace_is_not_taken_for_the_pages_own_object():
    assert values_in('{"a": 1}, "isRelatedTo": {"@type": "Product"}}') == [{"a": 1}]


def test_mending_never_changes_valid_data():
    chance = random.Random(0)
    pieces = [*"\"'\\{}[],:; \n“”é", "//", "/*", "*/", "<!--", "-->", "&quot;", "null", "x"]

    def value(depth):
        text = "".join(chance.choices(pieces, k=chance.randrange(5)))
        if depth and chance.random() < 0.6:
            members = [value(depth - 1) for _ in range(chance.randrange(4))]
            return chance.choice([members, {f"{text}{n}": m for n, m in enumerate(members)}])
        return chance.choice([text, text, -3, True, None])

    for _ in range(500):
        data = {"data": value(4)}
        text = json.dumps(data, ensure_ascii=False, indent=chance.choice([None, 1]))
        assert values_in(f"//<![CDATA[\n{text};\n//]]>") == [data]


def test_a_meta_tag_answers_to_both_of_its_names():
    tag = '<meta name="application" property="og:site_name" content="Tide Tables">'
    markup = pages.distinct("Kettle") + tag
    assert judge_page(markup.encode(), URL).metadata["site_name"] == "Tide Tables"


def test_a_long_string_that_never_ends_is_given_up_after_one_reading():
    assert values_in('{"name": ' + '"a",b ' * 100_000) == []
