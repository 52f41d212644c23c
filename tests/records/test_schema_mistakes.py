"""A schema that could only give nulls, or could not be applied, is refused with the reason."""

import pytest

from occam_crawler.config.schemas import load_schema
from occam_crawler.errors import BadInput
from occam_crawler.records.rules.scopes import by_rules
from tests.support.store import page, scraped


@pytest.mark.parametrize(
    "schema",
    [
        {"fields": {"name": "“h1”"}},
        {"fields": {"name": "meta[name=‘title’]"}},
        {"fields": {"name": {"xpath": "//h1[@class=“a”]"}}},
        {"fields": {"name": {"label": "“Name”"}}},
        {"fields": {"name": {"css": "h1", "pattern": "‘(.+)’"}}},
        {"each": "“li”", "fields": {"name": "h1"}},
    ],
)
def test_curly_quotes_are_refused(schema):
    with pytest.raises(BadInput, match="curly quotes"):
        load_schema(schema)


@pytest.mark.parametrize("rule", ['a[title="Ship’s bell"]', {"label": "Maker’s name"}])
def test_a_curly_quote_in_a_text_is_allowed(rule):
    assert "’" in load_schema({"fields": {"name": rule}}).fields[0].rules[0].query


def test_a_url_that_is_a_list_is_no_key():
    with pytest.raises(BadInput, match="key: as a key, the field `url` must have the type url"):
        load_schema({"key": "url", "fields": {"url": {"type": "list", "css": "a::attr(href)"}}})


@pytest.mark.parametrize(
    ("rule", "wanted"),
    [
        ({"css": "h1", "xpath": "//h2"}, "One"),
        ({"xpath": "//h2", "css": "h1"}, "Two"),
        ({"css": "h3", "xpath": "//h2"}, "Two"),
    ],
)
def test_the_selectors_of_one_rule_are_tried_in_the_order_written(rule, wanted):
    source = scraped(page("Lamp", "<h1>One</h1><h2>Two</h2>"))
    assert by_rules(source, load_schema({"fields": {"name": rule}}))[0]["name"] == wanted
