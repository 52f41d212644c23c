"""A playbook's `paths` and `currency`."""

import pytest

from occam_crawler.config.layers import Plans
from occam_crawler.config.playbooks import Playbook, load_playbooks
from occam_crawler.errors import BadInput
from occam_crawler.policy.strategies import Strategy
from occam_crawler.records.schema import BUILT_IN

SHOP = """
shop.test:
  extract: product
  currency: cad
  wait_for: main
  paths:
    /blog/offers: {extract: none}
    /blog/*/gift: {extract: gifts.yaml, currency: USD}
    /blog/**: {extract: article, wait_for: article}
    /lists/*:
      actions: [scroll]
    /help/**: {public_reference: true}
"""


@pytest.fixture
def plans_of(tmp_path):
    def read(text, **overrides):
        (tmp_path / "gifts.yaml").write_text("fields: {name: h1}")
        (tmp_path / "playbooks.yaml").write_text(text)
        return Plans(load_playbooks(tmp_path / "playbooks.yaml"), Playbook.parse(overrides, "run"))

    return read


def reading(plan):
    return plan.extract and (plan.extract.built_in or "own"), plan.currency, plan.wait_for


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("/p/1", ("product", "CAD", "main")),
        ("/blog-old", ("product", "CAD", "main")),
        ("/blog", ("article", "CAD", "article")),
        ("/blog/2026/oars?page=2", ("article", "CAD", "article")),
        ("/blog/offers/", (None, "CAD", "article")),
        ("/blog/caf%C3%A9/gift", ("own", "USD", "article")),
    ],
)
def test_the_longest_pattern_wins_key_by_key(plans_of, path, wanted):
    assert reading(plans_of(SHOP).for_url(f"https://www.shop.test{path}")) == wanted


def test_a_paths_keys_reach_no_other_url(plans_of):
    plans = plans_of(SHOP)
    assert plans.for_url("https://shop.test/lists/a").initial_strategy is Strategy.PLAYWRIGHT
    assert plans.for_url("https://shop.test/help/a").public_reference
    others = [plans.for_url("https://shop.test/lists/a/b"), plans.for_host("shop.test")]
    for plan in [*others, plans.for_url("https://other.test/lists/a")]:
        assert (plan.initial_strategy, plan.public_reference) == (Strategy.HTTP, False)


def test_a_stronger_layer_beats_a_playbooks_paths(plans_of):
    plans = plans_of(SHOP, extract="job", paths={"/**": {"currency": "EUR"}})
    assert reading(plans.for_url("https://shop.test/blog/a/gift")) == ("job", "EUR", "article")


def test_a_redirect_gets_the_keys_of_where_it_led_on_the_same_domain(plans_of):
    plans = plans_of("shop.test: {paths: {/p/*: {extract: product}}}")
    assert plans.extract_records
    asked = "https://shop.test/go/1"
    assert plans.for_url(asked, "https://www.shop.test/p/1").extract == BUILT_IN["product"]
    assert plans.for_url(asked, "https://other.test/p/1").extract is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("paths: {/a: {proxy: none}}", "paths: /a: `proxy` cannot be under `paths`.*move it up"),
        ("paths: {/a: {settings: {DOWNLOAD_DELAY: 1}}}", "`settings` cannot be under"),
        ("paths: {/a: {session: me}}", "`session` cannot be under"),
        ("paths: {/a: {deny: x}}", "`deny` cannot be under"),
        ("paths: {/a: {paths: {/b: {}}}}", "`paths` cannot be under"),
        ("paths: {/a: {extrct: job}}", "paths: /a: unknown key 'extrct'; did you mean 'extract'"),
        ("paths: {/a: {actions: [{}]}}", "paths: /a: actions: each action needs"),
        ("paths: {/a: job}", "paths: /a: expected `key: value` lines"),
        ("paths: {blog/**: {}}", "must start with /"),
        ("paths: {'/a?b=1': {}}", "match the path alone"),
        ("paths: [/a]", "expected path patterns as its keys"),
        ("currency: $", "currency: expected a code of three letters"),
        ("currency: 840", "currency: expected a code of three letters"),
    ],
)
def test_a_mistake_is_named_with_its_place(plans_of, keys, message):
    with pytest.raises(BadInput, match=f"playbooks.yaml: shop.test: .*{message}"):
        plans_of(f"shop.test:\n  {keys}")
