"""Reading one page, and the public source adapters."""

import json
from itertools import pairwise

import pytest

import occam_crawler
from occam_crawler.policy.sources.npm_registry import public_registry
from tests.support import pages
from tests.support.system import require
from tests.support.web import Reply, redirect, text

PRIVATE = {"OCCAM_ALLOW_PRIVATE": "127.0.0.1"}
LEFT_PAD = {
    "name": "left-pad",
    "version": "1.3.0",
    "description": "Pads <b>strings</b>",
    "repository": {"url": "git+https://example.org/left-pad.git"},
    "dependencies": {"repeat": "^2"},
}


def as_json(data):
    return text(json.dumps(data), "application/json")


@pytest.mark.slow
def test_a_page_is_printed_and_a_refusal_says_what_to_do(web, place, browser):
    site = web({"/": redirect("/app"), "/app": pages.shell(), "/wall": pages.LOGIN})
    flags = place.flags(PRIVATE)
    assert place.scrapy("read", site.url(), *flags).stdout.startswith("# Harbour\n\nThe harbour")

    result = place.json("read", site.url(), *flags)
    assert result.keys() == {"ok", "markdown", "backend", "url", "attempts"}
    assert result["url"] == {"requested": site.url(), "finalUrl": site.url("/app")}
    assert [attempt["strategy"] for attempt in result["attempts"]] == ["playwright"]

    refusal = place.json("read", site.url("/wall"), "--backend-policy", "http", *flags, status=1)
    assert refusal.keys() == {"ok", "backend", "url", "attempts", "failure"}
    assert (refusal["failure"]["code"], refusal["failure"]["outcome"]) == (
        "login_required",
        "hard_block",
    )
    assert "scrapy session login" in refusal["failure"]["message"]


@pytest.mark.slow
def test_the_function_does_the_same_and_trusts_no_private_address(web, place):
    site = web({"/": pages.article()})
    refused = occam_crawler.read(site.url(), settings=place.settings())
    assert (refused.ok, refused.markdown, refused.failure.code) == (False, None, "address_refused")
    assert "OCCAM_ALLOW_PRIVATE" in refused.failure.message and site.connections == 0

    result = occam_crawler.read(site.url(), settings=place.settings(PRIVATE))
    assert (
        result.ok and "harbour" in result.markdown and result.attempts[0].outcome.http_status == 200
    )
    with pytest.raises(occam_crawler.BadInput, match="not an http or https URL"):
        occam_crawler.read("file:///etc/hostname", settings=place.settings())


@pytest.mark.slow
def test_npm_permalinks_come_from_the_registry(web, place):
    site = web({"*": Reply(pages.FORBIDDEN, 403)})
    routes = {
        "/left-pad/latest": as_json(LEFT_PAD),
        "/@a/b/latest": as_json({"name": "@a/b", "version": "2.0.0"}),
        "/broken/latest": text("<html>"),
    }
    registry = web(routes, "127.0.0.2")
    playbook = {
        "source": {"adapter": "npm", "base_url": registry.url()},
        "public_reference": ["/**"],
    }
    paths = [
        "/package/left-pad",
        "/package/@a/b",
        "/package/gone",
        "/package/broken",
        "/package/left-pad/v/1.0.0",
    ]
    command, out = place.crawl_command(
        list(map(site.url, paths)), playbooks={"127.0.0.1": playbook}
    )
    place.scrapy(*command)

    line = out.line(site.url(paths[0]))
    assert (line["backend"], line["final_url"]) == ("npm", registry.url("/left-pad/latest"))
    markdown = out.markdown(site.url(paths[0]))
    assert all(part in markdown for part in ("# left-pad", "1.3.0", r"\<b>strings", "`repeat`"))
    assert "2.0.0" in out.markdown(site.url(paths[1]))
    assert {out.verdict(site.url(path)) for path in paths[2:]} == {"hard_block/forbidden"}
    assert len(registry.hits()) == 4

    flags = place.flags(playbooks={"127.0.0.1": playbook})
    assert (
        place.json("read", registry.url("/x"), *flags, status=1)["failure"]["code"]
        == "address_refused"
    )


@pytest.mark.slow
def test_without_base_url_the_registry_is_never_the_users_own(web, place, monkeypatch):
    require("npm")
    private = "https://private.test/"
    npmrc = place.write(".npmrc", f"registry={private}\n")
    place.write("package.json", "{}")
    monkeypatch.chdir(place.path)
    for name in ("npm_config_userconfig", "NPM_CONFIG_GLOBALCONFIG"):
        monkeypatch.setenv(name, str(npmrc))
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", private)
    registry = public_registry.__wrapped__()
    assert registry.startswith("https://registry.") and "private" not in registry

    site = web({"*": pages.shell()})
    flags = place.flags(
        PRIVATE, {"127.0.0.1": {"source": {"adapter": "npm"}, "backend_policy": "http"}}
    )
    read = ["read", site.url("/package/left-pad"), *flags]
    failure = place.json(*read, env={"PATH": str(place.path)}, status=1)["failure"]
    assert failure["code"] == "js_shell" and "base_url" in failure["message"]


@pytest.mark.slow
def test_a_crate_comes_from_the_readme_of_its_highest_stable_version(web, place):
    def index(*versions):
        return text(
            "\n".join(
                json.dumps({"name": "Serde", "vers": v.rstrip("!"), "yanked": "!" in v})
                for v in versions
            )
        )

    site = web({"*": pages.shell()})
    source = web(
        {
            "/se/rd/serde": index("1.9.0", "1.10.0", "1.10.0-rc.1", "2.0.0!", "3.0.0-a"),
            "/3/t/txt": index("0.1.0-rc.1", "0.1.0-rc.2"),
            "/api/v1/crates/txt/0.1.0-rc.2/readme": f"Plain &lt;text&gt;<br>\n{pages.PROSE}",
            "/3/o/old": index("1.0.0!"),
            "/api/v1/crates/Serde/1.10.0/readme": redirect("/readmes/serde.html"),
            "/readmes/serde.html": f"<h1>Serde</h1><p>{pages.PROSE}</p>",
        },
        "127.0.0.2",
    )
    source.routes["/config.json"] = as_json({"api": source.origin})
    playbook = {"source": {"adapter": "crates", "base_url": source.url()}, "backend_policy": "http"}
    flags = place.flags(PRIVATE, {"127.0.0.1": playbook})

    result = place.json("read", site.url("/crates/serde"), *flags)
    assert (result["backend"], result["url"]["finalUrl"]) == (
        "crates",
        source.url("/readmes/serde.html"),
    )
    assert result["markdown"].startswith("# Serde")
    assert min(b.at - a.at for a, b in pairwise(source.hits())) > 0.9
    assert "text" in place.json("read", site.url("/crates/txt"), *flags)["markdown"].split("\n")[0]
    failure = place.json("read", site.url("/crates/old"), *flags, status=1)["failure"]
    assert failure["code"] == "js_shell" and "not yanked" in failure["message"]
