"""What users write: seeds, run configs, playbooks, markers, settings and cookie files."""

import json
import re

import pytest

from occam_crawler import read
from occam_crawler.config.cookies import read_cookie_file
from occam_crawler.config.layers import Plans
from occam_crawler.config.markers import load_markers
from occam_crawler.config.options import Options
from occam_crawler.config.playbooks import load_playbooks
from occam_crawler.config.run import load_run
from occam_crawler.config.seed_lists import read_seeds
from occam_crawler.errors import BadInput
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.classifier import Hints, classify
from tests.support.crawling import ROOT


@pytest.fixture
def file(tmp_path):
    def write(content, name="file.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "content",
    [
        "url,tier,Name\nhttp://a.test/,1,Café\ndocs.b.test,,\n",
        "\ufeffURL,Tier,Name\r\nhttp://a.test/,1,Café\r\n,,\r\n\r\ndocs.b.test\r\n",
        "sep=;\nOur domains, 2026;;\n\nName; Domain ;TIER;\nCafé;http://a.test/;1,0;\n;docs.b.test;;\n",
        'Domain\n# as of May\n"url"\t"tier"\t"Name"\r"http://a.test/"\t"Tier '
        '1"\t"Café"\rdocs.b.test\r',
    ],
)
def test_a_seed_table_as_people_save_it(file, content):
    seeds = read_seeds(str(file(content)))
    assert [(seed.url, seed.tier, seed.columns) for seed in seeds] == [
        ("http://a.test/", 1, {"Name": "Café"}),
        ("https://docs.b.test/", None, {"Name": ""}),
    ]


def test_a_row_that_starts_with_a_hash_is_a_comment_unless_it_has_an_address(file):
    seeds = read_seeds(str(file("rank,domain\n# by size, roughly\n#1,a.test\n")))
    assert [(seed.url, seed.columns) for seed in seeds] == [("https://a.test/", {"rank": "#1"})]


def test_seed_lists_and_the_command_line(file):
    listed = file(
        "\ufeff# Mine\r\n\r\n a.test  # first\r\nhttp://b.test/#/app\r\na.test\r\n", "seeds.txt"
    )
    assert [seed.url for seed in read_seeds(str(listed))] == [
        "https://a.test/",
        "http://b.test/#/app",
    ]
    typed = "http://a.test/map?at=1,2,b.test, localhost:8000,http://c.test/x,y.html,"
    assert [seed.url for seed in read_seeds(typed)] == [
        "http://a.test/map?at=1,2",
        "https://b.test/",
        "https://localhost:8000/",
        "http://c.test/x,y.html",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("url,tier\na.test,high\n", "line 2: tier must be 1, 2 or 3"),
        ("url,name\na.test,Acme, Inc.\n", "line 2: more cells"),
        ("url,name\n,Acme\n", "line 2: the row has no url"),
        ("website,tier\na.test,1\n", "a url or domain column"),
        ('url,name\na.test,"Acme\nb.test,B\n', "stray quote"),
        ("a.test\nnot a url\n", "line 2: 'not a url' is neither"),
        ("url\nftp://a.test\n", "not an http or https URL"),
        ("url\nhttp://me:hunter2@a.test/\n", "'a.test' holds a user name"),
        ("url\n", "holds no seeds"),
        ("url\ncafé.test\n".encode("cp1252"), "line 2: not UTF-8"),
        ("url\na.test\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_seed_file_names_its_cause(file, content, cause):
    with pytest.raises(BadInput, match=re.escape(cause)):
        read_seeds(str(file(content)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("allowed_domains: [a.test]", "write `allowed_domains: {a.test: {}}`"),
        ("allowed_domains: {'https://a.test': {}}", "is not a host name"),
        (
            "allowed_domains: {a.test: {alow_paths: [/]}}",
            "a.test: unknown key 'alow_paths'; did you mean 'allow_paths'?",
        ),
        ("allowed_domains: {a.test: {deny_paths: [docs]}}", "must start with /"),
        (
            "access: {max_attempts: 0}",
            "access: max_attempts: input should be greater than or equal to 1",
        ),
        ("access: {max_strategy: turbo}", "valid ones are http, playwright"),
        ("access: {wait_for: 'a >'}", "not a CSS selector"),
        ("access: {expect: 'a >'}", "not a CSS selector"),
        ("access: {expect: 'ul\xa0li'}", "no-break space"),
        ("access: {actions: [{clik: a}]}", "did you mean 'click'?"),
        ("access: {actions: [{click: a, scroll: 2}]}", "each action needs exactly one of"),
        ("access: {actions: [{click: a, repeat: 51}]}", "less than or equal to 50"),
        (f"access: {{actions: [{'scroll, ' * 21}]}}", "at most 20 actions"),
        ("access: {settings: {download_delay: 1}}", "did you mean 'DOWNLOAD_DELAY'?"),
        ('access: {settings: {USER_AGENT: "a\\nb"}}', "one line of text"),
        ("access: {source: {base_url: 'http://a.test'}}", "adapter: this key is required"),
        ("max_pages: 1\nmax_pages: 2", "line 2: the key 'max_pages' is given twice"),
        ("access:\n\ttier: 1", "indent with spaces"),
        ("- a.test", "expected `key: value` lines"),
    ],
)
def test_a_bad_config_names_the_file_and_the_cause_in_one_line(file, content, cause):
    with pytest.raises(BadInput, match=f"run.yaml.*{re.escape(cause)}") as caught:
        load_run({"seeds": "a.test", "config": file(content, "run.yaml")})
    assert "\n" not in str(caught.value)


def test_each_layer_beats_the_one_below(file):
    playbooks = file(
        "a.test: {max_attempts: 5, delay_seconds: 7, tier: 1, max_strategy: http}\n"
        "deep.a.test: {tier: 3}\nWikipedia.org: {settings: {USER_AGENT: mine}}",
        "playbooks.yaml",
    )
    config = file("seeds: [a.test]\naccess: {max_attempts: 6, delay_seconds: 8}", "run.yaml")
    run = load_run({"config": config, "access_max_attempts": "9", "backend_policy": "browser"})
    plans = Plans(load_playbooks(playbooks), run.access)

    plan = plans.for_url("https://www.a.test:8443/")
    assert (plan.max_escalations, plan.tier, plan.delay_seconds, plan.max_attempts) == (3, 1, 8, 9)
    assert plan.initial_strategy == "playwright"
    assert (plans.for_host("x.deep.a.test").tier, plans.for_host("nota.test").tier) == (3, 2)
    wiki = plans.for_url("https://en.wikipedia.org/wiki/Tide")
    assert (wiki.public_reference, wiki.settings.user_agent, wiki.settings.download_delay) == (
        True,
        "mine",
        1,
    )


def test_what_is_bundled():
    plans = Plans(load_playbooks())
    references = [
        "developer.mozilla.org/en-US/docs/Web/HTTP",
        "www.rfc-editor.org/rfc/rfc9309",
        "nginx.org/en/docs/http/",
        "kubernetes.io/docs/home/",
    ]
    assert all(plans.for_url(f"https://{url}").public_reference for url in references)
    assert not plans.for_url("https://kubernetes.io/blog/").public_reference
    assert [plans.for_host(host).source.adapter for host in ("www.npmjs.com", "crates.io")] == [
        "npm",
        "crates",
    ]
    assert load_run({"config": ROOT / "profiles/example_run.yaml"}).max_pages == 50


def test_settings_beat_the_environment_and_a_misspelt_one_is_refused():
    environment = {"OCCAM_FETCH_TIMEOUT": "5", "OCCAM_ALLOW_PRIVATE": "a.test, 10.0.0.0/8"}
    options = Options.read({"OCCAM_FETCH_TIMEOUT": "7"}, environment)
    assert (options.fetch_timeout, options.allow_private) == (7, ("a.test", "10.0.0.0/8"))
    for name, value in {
        "OCCAM_TIMEOUT": 1,
        "OCCAM_ALLOW_PRIVATE": "10.0.0.0/99",
        "OCCAM_LEASE_SECONDS": "0",
    }.items():
        with pytest.raises(BadInput, match=name):
            Options.read({name: value}, {})


def test_users_can_add_markers(file):
    page = Page(
        RawResponse("http://a.test/", "<h1>Aloha</h1><p>Ua pāpā ʻia kou komo ʻana.</p>".encode())
    )
    own = load_markers(file("languages: {haw: {block: {says: [Ua pāpā ~ komo]}}}", "markers.yaml"))
    assert classify(page).ok
    assert classify(page, Hints(markers=own)).label == "soft_block/refusal"
    with pytest.raises(BadInput, match="not a regular expression"):
        load_markers(file("languages: {en: {block: {says: ['(']}}}", "markers.yaml"))


@pytest.mark.parametrize("flags", ["(?i)", "(?is)", "(?i)(?s)", "(?x) "])
def test_a_users_marker_may_start_with_flags(file, flags):
    page = Page(
        RawResponse("http://a.test/", "<h1>Aloha</h1><p>Ua pāpā ʻia kou komo ʻana.</p>".encode())
    )
    own = file(f"languages: {{haw: {{block: {{says: ['{flags}Ua.pāpā~komo']}}}}}}", "markers.yaml")
    assert classify(page, Hints(markers=load_markers(own))).label == "soft_block/refusal"


@pytest.mark.parametrize("pattern", ["a(?i)b", "(?x)a # why", "~{2}", "(?<=a~)b", "a{99999999999}"])
def test_a_marker_that_could_not_be_searched_for_is_bad_input(file, pattern):
    with pytest.raises(BadInput, match="not a regular expression"):
        load_markers(file(f"languages: {{en: {{block: {{says: ['{pattern}']}}}}}}", "markers.yaml"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"OCCAM_FETCH_TIMEOT": 5}, "did you mean 'OCCAM_FETCH_TIMEOUT'"),
        ({"OCCAM_WORKERS": -1}, "OCCAM_WORKERS"),
        ({"OCCAM_ALLOW_PRIVATE": [127, 1]}, "OCCAM_ALLOW_PRIVATE: write each item"),
        ({"RETRY_HTTP_CODES": (500,)}, "RETRY_HTTP_CODES: write each item"),
        (["OCCAM_WARC=1"], "expected a mapping"),
    ],
)
def test_reads_settings_are_checked_before_anything_starts(settings, cause):
    with pytest.raises(BadInput, match=cause):
        read("http://localhost/", settings=settings)


def test_a_users_apology_counts_only_beside_a_failure(file):
    text = "languages: {haw: {error: {hints: [pilikia], regrets: [e kala mai]}}}"
    hints = Hints(markers=load_markers(file(text, "markers.yaml")))

    def label(opening, subject):
        html = f"<p>{opening}, aia kekahi {subject} ma ka ʻaoʻao i kēia manawa a me ka lā.</p>"
        return classify(Page(RawResponse("http://a.test/", html.encode())), hints).label

    assert label("E kala mai", "pilikia") == "network_error/error_page"
    assert (
        label("E kala mai", "mele") == label("Aloha nui loa", "pilikia") == "success_real_content"
    )


COOKIE = {
    "name": "sid",
    "value": "v",
    "domain": ".a.test",
    "path": "/",
    "httpOnly": True,
    "secure": True,
}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff# Netscape HTTP Cookie "
        "File\r\n\r\n#HttpOnly_.a.test\tTRUE\t/\tTRUE\t4000000000\tsid\tv\r\n",
        "#HttpOnly_a.test  TRUE  /  TRUE  4000000000000  sid  v",
        json.dumps(
            [COOKIE | {"expirationDate": 4e9, "hostOnly": False, "sameSite": "unspecified"}]
        ),
        json.dumps({"cookies": [COOKIE | {"expires": 4e9, "sameSite": "Lax"}], "origins": []}),
    ],
)
def test_every_kind_of_cookie_file_gives_the_same_cookie(file, content):
    assert read_cookie_file(file(content)) == ([COOKIE | {"expires": 4e9, "sameSite": "Lax"}], [])


@pytest.mark.parametrize(
    "content", ["", "sid=s3cret", '[{"name": "sid", "value": "s3cret"}]', '{"s3cret', "[1]"]
)
def test_a_bad_cookie_file_is_refused_without_quoting_it(file, content):
    with pytest.raises(BadInput, match=r"file\.csv") as caught:
        read_cookie_file(file(content))
    assert "s3cret" not in str(caught.value)
