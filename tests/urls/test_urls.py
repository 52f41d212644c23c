"""The pure rules on URLs, paths, logins, addresses and sitemaps."""

import gzip
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from occam_crawler.store.keys import url_key
from occam_crawler.store.names import page_stem
from occam_crawler.urls.addresses import AddressRules, is_public
from occam_crawler.urls.login import LoginRule, beside_sign_out, looks_like_sign_in
from occam_crawler.urls.parsing import normalise, normalise_links, part_of
from occam_crawler.urls.paths import PathRules
from occam_crawler.urls.sitemaps import MAX_BYTES, read_sitemap

BASE = "http://a.test/dir/page"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("HTTP://A.Test.:80", "http://a.test/"),
        (" ../%7euser/%2e/%c3%a9\n", "http://a.test/~user/%C3%A9"),
        ("\\other\\x", "http://a.test/other/x"),
        ("?utm_source=x&id=1&gclid=2#top", "http://a.test/dir/page?id=1"),
        ("//user:pw@münchen.test/a%2fb", "http://xn--mnchen-3ya.test/a%2Fb"),
        ("#/route?tab=2", "http://a.test/dir/page#/route?tab=2"),
        ("#!route", "http://a.test/dir/page#!route"),
        ("#!", BASE),
        ("http:sibling", "http://a.test/dir/sibling"),
        *(
            (href, None)
            for href in ("mailto:a@a.test", "javascript:go()", "file:///etc/x", "http://[")
        ),
    ],
)
def test_links_get_one_spelling(href, url):
    assert normalise_links([href], BASE) == ([url] if url else [])


def test_links_that_may_name_other_pages_stay_apart():
    queries = "sid=7 sid=8 ref=main ref=dev source=a source=b session_id=101 cfid=1 cfid=2 zenid=3"
    queries += " id=a id=A a=1&a=2 a=2&a=1 a a= a=1&b=2 a=2&b=1 utm=1 medium=oil campaign=gallic"
    hashes = [f"{name}={n:032x}" for name in ("sid", "session_id") for n in (1, 2)]
    paths = "/a /A /a/ /a/index.html /a%2Fb /a/b /a//b /a;v=1 /a#/x /a#/y /a#!x"
    hrefs = [*(f"/a?{query}" for query in (*queries.split(), *hashes)), *paths.split()]
    assert len(set(map(url_key, normalise_links(hrefs, BASE)))) == len(hrefs)


def test_links_that_differ_by_a_visit_are_one():
    queries = f"id=1&x=2 x=2&id=1 id=1&x=2&sid={7:032x} id=1&x=2&CFID=5&CFTOKEN=9 id=1&x=2#top"
    hrefs = [*(f"/a?{query}" for query in queries.split()), "/a;jsessionid=A1?id=1&x=2&gclid=3"]
    assert len(set(map(url_key, normalise_links(hrefs, BASE)))) == 1


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            ["/", "..", "%2e", "%", "25", "2F", "\\", "?", "&", "#", "é", "a", " ", ":"]
        )
    ).map("".join)
)
def test_normalising_is_final_and_any_url_has_a_safe_name(href):
    if url := normalise(href, BASE):
        assert normalise(url) == url
        stem = PurePosixPath(page_stem(url))
        assert len(stem.parts) == 2 and ".." not in stem.parts and not stem.is_absolute()


def test_a_part_is_a_host_and_first_directory():
    parts = [
        part_of(f"http://a.test{path}") for path in ("/", "/page", "/docs/", "/docs/a/b?c=/d/")
    ]
    assert parts == ["a.test/", "a.test/", "a.test/docs/", "a.test/docs/"]


@pytest.mark.parametrize(
    ("pattern", "matches", "others"),
    [
        ("/", "/", "/a"),
        ("/docs", "/docs /docs/", "/docs/a /docsx /Docs"),
        ("/docs/*", "/docs/ /docs/a /docs/a/ /docs/.well", "/docs/a/b"),
        ("/docs/**", "/docs /docs/ /docs/a/b", "/docs-old /a/docs"),
        ("/**/*.pdf", "/a.pdf /a/b/c.pdf", "/a.pdfx /apdf"),
        ("/a/**/z", "/a/z /a/b/c/z", "/a/bz"),
        ("/café/[1]", "/caf%C3%A9/[1] /caf%C3%A9/%5B1%5D", "/caf%C3%A9/1"),
    ],
)
def test_patterns_are_exact_but_for_their_wildcards(pattern, matches, others):
    rules = PathRules([pattern], [pattern])
    assert all(rules.allows(path) and rules.denies(path) for path in matches.split())
    assert not any(rules.allows(path) or rules.denies(path) for path in others.split())


def test_sign_in_and_sign_out_are_whole_words():
    sign_ins = [
        "/login",
        "/users/sign_in",
        "/wp-login.php",
        "/index.php?title=Special:UserLogin",
        "/#/login",
    ]
    assert all(looks_like_sign_in(f"http://a.test{path}") for path in sign_ins)
    assert not any(
        looks_like_sign_in(f"http://a.test{path}")
        for path in ("/login-tips", "/blogin", "/?q=login")
    )
    assert all(
        map(
            beside_sign_out,
            ("/logout/", "/a?do=sign_out", "Log out", "/Account/LogOff", "Abmelden"),
        )
    )
    assert not any(map(beside_sign_out, ("/catalog-outlet", "/blog-office", "/design-outline")))


@pytest.mark.parametrize(
    ("page", "covered", "spared"),
    [
        ("/login?next=/a", "/login /login/ /login/forgot /login?next=/b", "/login-tips /"),
        ("/account?from=/a", "/account", "/account/orders"),
        (
            "/index.php?action=login&to=/a",
            "/index.php?to=/b&action=login",
            "/index.php?action=view /index.php",
        ),
        ("/?next=/a", "/?next=/b", "/ /?page=2"),
    ],
)
def test_a_login_rule_denies_its_page_and_no_other(page, covered, spared):
    rule = LoginRule.for_page(f"http://a.test{page}")
    assert all(rule.covers(f"http://a.test{path}") for path in covered.split())
    assert not any(rule.covers(f"http://a.test{path}") for path in spared.split())
    assert LoginRule.for_page("http://a.test/") is None


PRIVATE = """0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.0.7 172.16.0.1 172.31.255.255 192.0.0.192
192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fc00::1 fd12::1 fe80::1 fec0::1 ff02::1
::ffff:10.0.0.1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:c0a8:101::1"""


def test_which_addresses_are_public():
    reserved = ["3fff::1", "3fff:fff::1", "5f00::1", "100:0:0:1::1", "192.88.99.1"]
    assert [address for address in PRIVATE.split() + reserved if is_public(address)] == []
    assert all(
        map(
            is_public,
            ("8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"),
        )
    )


def test_only_what_the_user_named_is_excepted():
    rules = AddressRules(["Wiki.Corp", "10.1.0.0/16", "fd00::5"])
    for seed in ("192.168.0.9", "localhost", "public.test", "10.2.0.2:8000"):
        rules.trust_seed(f"http://{seed}/")
    permitted = [("a.wiki.corp", "172.16.0.1"), ("x.test", "10.1.2.3"), ("x.test", "fd00::5")]
    permitted += [("192.168.0.9", "192.168.0.9"), ("a.localhost", "127.0.0.1")]
    refused = [
        ("public.test", "10.2.0.1"),
        ("x.test", "192.168.0.9"),
        ("127.0.0.1", "127.0.0.1"),
        ("notwiki.corp", "::1"),
    ]
    assert all(rules.permits(host, 443, address) for host, address in permitted)
    assert not any(rules.permits(host, 80, address) for host, address in refused)
    assert [rules.permits("10.2.0.2", port, "10.2.0.2") for port in (8000, 5432, 80)] == [
        True,
        False,
        False,
    ]
    assert not rules.permits("localhost", 5432, "127.0.0.1")


def test_two_sitemaps_in_one_file_are_both_read():
    one = b'<?xml version="1.0"?>\n<urlset><url><loc>http://a.test/%d</loc></url></urlset>\n'
    assert read_sitemap(one % 1 + one % 2).pages == ["http://a.test/1", "http://a.test/2"]


def test_a_bare_ampersand_in_a_sitemap_spoils_no_url():
    urls = ["http://a.test/?a=1&b=2", "http://a.test/?c=1&copy=2", "http://a.test/?d=1&amp;e=2"]
    xml = f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>"
    assert read_sitemap(xml.encode()).pages == [url.replace("&amp;", "&") for url in urls]


def test_a_sitemap_gives_its_pages_whatever_else_it_holds(tmp_path):
    (tmp_path / "secret").write_text("http://a.test/secret")
    xml = (
        f'\ufeff\n<?xml version="1.0"?><!DOCTYPE u [<!ENTITY x SYSTEM "file://{tmp_path}/secret">]>'
        '<urlset xmlns="urn:any" xmlns:i="urn:image"><url><loc>&x;</loc></url>'
        "<url><i:image><i:loc>http://a.test/p.png</i:loc></i:image><loc><![CDATA[http://a.test/?a&b]]></loc></url>"
        "<url><loc>http://a.test/1?a=1&amp;b=2</loc></url><url><lo"
    )
    assert read_sitemap(xml.encode()).pages == ["http://a.test/?a&b", "http://a.test/1?a=1&b=2"]
    assert read_sitemap(b"").pages == read_sitemap(b"\x00\x01").pages == []
    assert "larger than" in read_sitemap(gzip.compress(bytes(MAX_BYTES + 1), 1)).problem
