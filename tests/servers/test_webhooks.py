"""The events that a job sends to its client's URL."""

import asyncio
import json
import socket
import ssl
import threading

import pytest
import trustme

from occam_crawler.errors import BadInput
from occam_crawler.servers import http_client
from occam_crawler.servers.firecrawl.crawl_options import BatchRequest
from occam_crawler.servers.webhook_posts import NotDelivered, Receiver
from occam_crawler.urls.addresses import AddressRules
from tests.support import pages
from tests.support.crawling import Workplace
from tests.support.files import files_with
from tests.support.serving import ROUTES, serving
from tests.support.system import run, wait_until
from tests.support.web import RESET, Reply, in_turn, redirect

PLANTED = "planted-4f9c2e71b0"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Workplace(tmp_path_factory.mktemp("serve"))


@pytest.fixture(scope="module")
def server(home):
    with serving(home, "-L", "DEBUG", "--logfile", home.path / "log") as server:
        yield server


def events_up_to(last, receiver):
    wait_until(lambda: any(last in json.loads(hit.body)["type"] for hit in receiver.log))
    return [json.loads(hit.body) for hit in receiver.log]


def warning_of(server, job):
    return server.get(f"/v2/crawl/{job['id']}").json().get("warning", "")


def post(url, headers=None):
    receiver = Receiver(url, headers or {}, AddressRules(["127.0.0.1"]), pauses=(0, 0))
    run(asyncio.to_thread(receiver.post, b"{}"))


@pytest.mark.slow
def test_a_slow_receiver_delays_no_job_and_gets_its_documents(web, home, server):
    has_ended = threading.Event()
    receiver = web({"/in": lambda hit: has_ended.wait(90) and "Thanks"})
    webhook = {"url": receiver.url("/in"), "headers": {"X-Own": PLANTED}, "metadata": {"n": "1"}}
    job = server.good("crawl", url=web(ROUTES).url("/docs/"), webhook=webhook)
    status = server.ended(job)
    has_ended.set()
    events = list(
        {each["webhookId"]: each for each in events_up_to("completed", receiver)}.values()
    )
    types = ["crawl.started", *["crawl.page"] * 4, "crawl.completed"]
    assert [event["type"] for event in events] == types
    assert [page for event in events for page in event["data"]] == status["data"]
    assert all(
        (e["id"], e["metadata"], e["success"]) == (job["id"], {"n": "1"}, True) for e in events
    )
    assert {hit.headers["X-Own"] for hit in receiver.log} == {PLANTED}
    assert not files_with(PLANTED, home, among=("webhook.json", "log"))


@pytest.mark.slow
def test_only_the_chosen_events_are_sent_and_a_failed_delivery_is_said(web, server):
    receiver = web({"/": Reply("", 404)})
    webhook = {"url": receiver.url(), "events": ["page"]}
    site = web(ROUTES)
    job = server.good(
        "batch/scrape", urls=[site.url("/docs/a"), site.url("/docs/wall")], webhook=webhook
    )
    wait_until(lambda: "did not get 1 page: the answer had status 404" in warning_of(server, job))
    assert [json.loads(hit.body)["type"] for hit in receiver.log] == ["batch_scrape.page"]


@pytest.mark.slow
def test_a_cancelled_job_fails_and_a_private_url_starts_none(web, server):
    is_cancelled = threading.Event()
    site, receiver = web({"/": lambda hit: is_cancelled.wait(90) and ""}), web({"/": "Thanks"})
    private = web({}, address="127.0.0.2")
    assert "OCCAM_ALLOW_PRIVATE" in server.refusal(
        400, "crawl", url=site.url(), webhook=private.url()
    )
    assert not private.connections and not site.log
    job = server.good("crawl", url=site.url(), webhook=receiver.url())
    server.delete(f"/v2/crawl/{job['id']}")
    is_cancelled.set()
    last = events_up_to("failed", receiver)[-1]
    assert not last["success"] and "cancelled" in last["error"]


@pytest.mark.slow
def test_after_a_restart_only_a_webhook_without_headers_goes_on(web, tmp_path):
    is_restarted = threading.Event()
    site = web({"/": lambda hit: is_restarted.wait(90) and pages.distinct("Home")})
    plain, signed, place = web({"/": "Thanks"}), web({"/": "Thanks"}), Workplace(tmp_path)
    with serving(place) as server:
        server.good("batch/scrape", urls=[site.url()], webhook=plain.url())
        webhook = {"url": signed.url(), "headers": {"X-Own": PLANTED}}
        job = server.good("batch/scrape", urls=[site.url()], webhook=webhook)
        wait_until(lambda: plain.log and signed.log)
        server.process.kill()
    with serving(place) as server:
        is_restarted.set()
        types = [event["type"] for event in events_up_to("completed", plain)]
        assert types == [f"batch_scrape.{event}" for event in ("started", "page", "completed")]
        assert "headers are not stored" in server.ended(job)["warning"] and len(signed.log) == 1


@pytest.mark.parametrize(
    "target",
    [
        "/in?z=1&utm_source=x&fbclid=y&a=%2f&b=%7E+c&&d=&sig=AbC%3D",
        "/%7Eann//in;jsessionid=0123456789abcdef?sid=0123456789abcdef0123456789abcdef",
    ],
)
def test_a_signed_url_is_sent_as_it_was_given(web, target):
    receiver = web({"*": "Thanks"})
    webhook = {"url": receiver.origin + target, "headers": {"x-own": " Zoë ", "Host": "b.test"}}
    asked = BatchRequest.parse({"urls": ["a.test"], "webhook": webhook}).webhook
    post(asked.url, asked.headers)
    [hit] = receiver.log
    assert hit.path == target and hit.headers["X-Own"].encode("latin-1").decode() == "Zoë"


def test_a_post_is_tried_again_after_a_passing_failure(web):
    receiver = web({"/": in_turn(RESET, Reply("", 503), "Thanks")})
    post(receiver.url())
    assert [hit.body for hit in receiver.log] == [b"{}"] * 3


@pytest.mark.parametrize(("reply", "tries"), [(Reply("", 500), 3), (redirect("/other", 307), 1)])
def test_tries_are_bounded_and_no_redirect_is_followed(web, reply, tries):
    receiver = web({"/": reply, "/other": "Thanks"})
    with pytest.raises(NotDelivered, match=f"status {reply.status}"):
        post(receiver.url())
    assert receiver.paths == ["/"] * tries


def test_a_name_is_checked_at_each_post_and_its_checked_address_is_dialled(web, monkeypatch):
    receiver, answers = web({"/": "Thanks"}), ["127.0.0.1", "127.0.0.2"]
    look_up = socket.getaddrinfo

    def changing(host, *arguments, **options):
        is_own = host in ("hook.test", b"hook.test")
        return look_up(answers.pop(0) if is_own else host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", changing)
    post(f"http://hook.test:{receiver.port}/")
    with pytest.raises(NotDelivered, match="not a public address"):
        post(f"http://hook.test:{receiver.port}/")
    assert [hit.headers["Host"] for hit in receiver.log] == [f"hook.test:{receiver.port}"]


def test_a_certificate_is_checked_against_the_name_and_not_the_address(web, monkeypatch):
    authority, own, trusting = (
        trustme.CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )
    authority.issue_cert("localhost").configure_cert(own)
    receiver = web({"/": "Thanks"}, tls=own, name="localhost")
    with pytest.raises(NotDelivered, match="ConnectError"):
        post(receiver.url())
    authority.configure_trust(trusting)
    monkeypatch.setattr(http_client, "_tls", lambda: trusting)
    post(receiver.url())
    assert len(receiver.log) == 1


@pytest.mark.parametrize(
    "webhook",
    [
        f"ftp://a.test/{PLANTED}",
        f"https://me:{PLANTED}@a.test/",
        {"url": "https://a.test/", "headers": {"X-Own": f"{PLANTED}\r\nOther: 1"}},
        {"url": "https://a.test/", "headers": {f"X-Own: {PLANTED}": ""}},
        f"https://a.test/{PLANTED}\nmore",
    ],
)
def test_a_bad_webhook_is_refused_without_its_secret(webhook):
    with pytest.raises(BadInput, match="webhook") as raised:
        BatchRequest.parse({"urls": ["a.test"], "webhook": webhook})
    assert PLANTED not in str(raised.value)


@pytest.mark.parametrize("blank", ["", {}, {"url": "", "events": []}])
def test_a_blank_webhook_is_none(blank):
    assert BatchRequest.parse({"urls": ["a.test"], "webhook": blank}).webhook is None
