"""Saying who we are: the contact, and signatures as the `web-bot-auth` package verifies them."""

import json
import shutil
import subprocess
from base64 import b64decode, b64encode, urlsafe_b64decode, urlsafe_b64encode
from hashlib import sha256
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from http_message_signatures import HTTPMessageVerifier, HTTPSignatureKeyResolver, InvalidSignature
from http_message_signatures.algorithms import ED25519
from requests import Request

from occam_crawler.fetch.signing.signatures import Signer
from tests.support import pages
from tests.support.system import require
from tests.support.web import Reply, redirect, text

AGENT = "https://crawler.example"


@pytest.fixture
def verify(place):
    """Return a function from a key directory and messages to what the package says of each."""
    folder = place.path / "verifier"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("verify_signatures.mjs"), folder)
    install = [require("npm"), "install", "--prefix", ".", "--no-audit", "web-bot-auth@0.1.3"]
    subprocess.run(install, cwd=folder, check=True, capture_output=True)

    def run(directory, messages):
        given = json.dumps({"directory": directory, "messages": messages})
        command = [require("node", "nodejs"), "verify_signatures.mjs"]
        return json.loads(subprocess.check_output(command, cwd=folder, input=given.encode()))

    return run


@pytest.mark.slow
def test_every_request_of_every_rung_is_signed_for_its_own_host(web, place, browser, verify):
    key = Path(place.json("identity", "create", "key.pem")["path"])
    directory = json.loads(place.scrapy("identity", "directory", key).stdout)
    article = text(pages.article_body("Drawn"), "text/html")
    article.headers["Access-Control-Allow-Origin"] = "*"
    other = web({"/data": article, "/app": pages.shell(), "*": pages.article()}, "127.0.0.2")
    draw = f"fetch('{other.url('/data')}').then(r => r.text()).then(t => root.innerHTML = t)"
    site = web(
        {
            "/": pages.article(links=["/plain", "/hop/", "/drawn/", "/strict/"]),
            "/plain": redirect(other.url("/landed")),
            "/hop/": redirect(other.url("/app")),
            "/drawn/": pages.document("App", '<div id=root></div><script src="/app.js"></script>'),
            "/app.js": text(draw, "text/javascript"),
            "/strict/": lambda hit: pages.article() if hit.from_desktop else Reply("", 403),
        }
    )
    settings = {
        "OCCAM_SIGNING_KEY": key,
        "OCCAM_SIGNATURE_AGENT": AGENT,
        "OCCAM_CONTACT": "crawls@example.org",
        "OCCAM_ALLOW_PRIVATE": other.host,
        "OCCAM_WARC": 1,
        "LOG_LEVEL": "DEBUG",
    }
    config = {"allowed_domains": {site.host: {}, other.host: {}}}
    command, out = place.crawl_command(site.url(), settings, config=config)
    done = place.scrapy(*command)

    assert len(out.captured()) == len(out.lines) == 5
    assert {line["backend"] for line in out.lines} == {"http", "playwright", "stealth"}
    hits = [(each, hit) for each in (site, other) for hit in each.log]
    sent = [{"url": each.url(hit.path), "headers": dict(hit.headers)} for each, hit in hits]
    assert verify(directory, sent) == ["valid"] * len(sent)
    assert verify(directory, [sent[0] | {"url": other.url()}]) == ["invalid signature"]
    assert {hit.headers["Signature-Agent"] for _, hit in hits} == {f'"{AGENT}"'}
    assert len({hit.headers["Signature"] for _, hit in hits}) == len(hits)
    plain = {hit.agent for _, hit in hits if not hit.from_browser}
    assert plain == {"occam_crawler/0.2.0 (+crawls@example.org)"}

    pem = key.read_text().splitlines()[1]
    secrets = (pem.encode(), urlsafe_b64encode(b64decode(pem)[-32:])[:-1])
    files = (path.read_bytes() for path in out.files("."))
    outputs = [(done.stdout + done.stderr + str(directory)).encode(), *files]
    assert not [secret for secret in secrets for output in outputs if secret in output]
    assert key.stat().st_mode & 0o077 == 0

    headers = place.json(
        "identity", "directory", key, "--headers", f"-sOCCAM_SIGNATURE_AGENT={AGENT}"
    )
    assert verify(directory, [{"url": AGENT, "headers": headers, "is_directory": True}]) == [
        "valid"
    ]


@pytest.mark.slow
def test_a_key_is_never_replaced_nor_shown(place):
    key = Path(place.json("identity", "create")["path"])
    pem, directory = key.read_text(), place.json("identity", "directory")
    assert "exists already" in place.scrapy("identity", "create", status=2).stderr
    assert key.read_text() == pem

    secret = urlsafe_b64encode(b64decode(pem.splitlines()[1])[-32:]).decode().rstrip("=")
    jwk = json.dumps(directory["keys"][0] | {"d": secret})
    for saved in (jwk, "\ufeff" + pem.replace("\n", "\r\n")):
        assert place.json("identity", "directory", place.write("saved", saved)) == directory

    read = ["read", "http://127.0.0.1:1/"]
    for value in (pem, jwk, str(place.write("cut.pem", pem[:60]))):
        env = {"OCCAM_SIGNING_KEY": value, "OCCAM_SIGNATURE_AGENT": AGENT}
        error = place.scrapy(*read, env=env, status=2).stderr
        assert "OCCAM_SIGNING_KEY" in error and secret not in error and pem[30:50] not in error
    assert "set both" in place.scrapy(*read, env={"OCCAM_SIGNING_KEY": str(key)}, status=2).stderr
    assert "e-mail" in place.scrapy(*read, "-sOCCAM_CONTACT=a\r\nX: b", status=2).stderr


def test_the_drafts_dictionary_form_covers_its_member():
    key = Ed25519PrivateKey.generate()
    headers = Signer(key, AGENT, as_dictionary=True).request_headers("https://Bücher.example:443/a")
    assert headers["Signature-Agent"] == f'sig1="{AGENT}"'
    base = (
        f'"@authority": xn--bcher-kva.example\n"signature-agent";key="sig1": "{AGENT}"\n'
        f'"@signature-params": {headers["Signature-Input"].removeprefix("sig1=")}'
    )
    key.public_key().verify(b64decode(headers["Signature"][6:-1]), base.encode())


class OneKey(HTTPSignatureKeyResolver):
    def __init__(self, directory):
        (self.jwk,) = directory["keys"]

    def resolve_public_key(self, key_id):
        assert key_id == self.jwk["kid"]
        return Ed25519PublicKey.from_public_bytes(urlsafe_b64decode(self.jwk["x"] + "="))


@pytest.mark.slow
def test_another_rfc_9421_verifier_accepts_ours_and_a_page_signs_nothing_for_others(
    web, place, browser
):
    key = place.json("identity", "create", "key.pem")["path"]
    body = place.scrapy("identity", "directory", key).stdout
    other = web({"*": "ok"}, "127.0.0.2")
    calls = [
        f"fetch('{url}', {{method: 'POST', mode: 'no-cors'}})"
        for url in ("/own", other.url("/post"))
    ]
    calls.append(f"fetch('{other.url('/get')}', {{mode: 'no-cors'}})")
    body_html = pages.script_text(pages.article_body("A"))
    draw = f"Promise.all([{', '.join(calls)}]).then(() => root.innerHTML = {body_html})"
    site = web(
        {"/": pages.document("App", f"<div id=root></div><script>{draw}</script>"), "/own": "ok"}
    )
    settings = {
        "OCCAM_SIGNING_KEY": key,
        "OCCAM_SIGNATURE_AGENT": AGENT,
        "OCCAM_ALLOW_PRIVATE": other.host,
    }
    place.scrapy(*place.crawl_command(site.url(), settings)[0])
    assert [hit.headers["Signature"] for hit in other.hits()] == [None, None]

    verifier = HTTPMessageVerifier(
        signature_algorithm=ED25519, key_resolver=OneKey(json.loads(body))
    )
    assert {hit.method for hit in site.log} == {"GET", "POST"}
    for hit in site.log:
        (result,) = verifier.verify(
            Request(hit.method, site.url(hit.path), dict(hit.headers)).prepare()
        )
        assert result.parameters["tag"] == "web-bot-auth"
    with pytest.raises(InvalidSignature):
        verifier.verify(Request("GET", other.url(), dict(site.log[-1].headers)).prepare())

    directory = ["identity", "directory", key, "--headers"]
    headers = place.json(*directory, f"-sOCCAM_SIGNATURE_AGENT={AGENT}")
    assert (
        headers["Content-Digest"]
        == f"sha-256=:{b64encode(sha256(body.encode()).digest()).decode()}:"
    )
    assert '("@authority";req "content-digest")' in headers["Signature-Input"]
    assert (
        "https"
        in place.scrapy(*directory, "-sOCCAM_SIGNATURE_AGENT=http://a.test", status=2).stderr
    )
