"""What a refusal of one client's request means for the other clients of `occam serve`."""

import pytest

from tests.support import pages
from tests.support.crawling import Workplace
from tests.support.serving import serving
from tests.support.web import Reply

pytestmark = [pytest.mark.server, pytest.mark.slow]

KEY = {"X-Api-Key": "k3yOfOneClient9"}
HOSTS = [f"127.0.0.{n}" for n in (2, 3, 4)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    place = Workplace(tmp_path_factory.mktemp("refusals"))
    keys = {"delay_seconds": 0.01, "backend_policy": "http"}
    playbooks = place.write("playbooks.yaml", {host: dict(keys) for host in HOSTS})
    settings = f"-sOCCAM_PLAYBOOKS={playbooks}", "-sOCCAM_ALLOW_PRIVATE=127.0.0.0/8"
    with serving(place, *settings) as server:
        yield server


def refusing_the_key(refusal):
    return {"*": lambda hit: refusal if hit.headers["X-Api-Key"] else pages.distinct(hit.path)}


@pytest.mark.parametrize(
    ("host", "refusal"),
    [
        (HOSTS[0], Reply("<h1>Service Unavailable</h1>", 503)),
        (HOSTS[1], Reply(pages.FORBIDDEN, 403)),
    ],
    ids=["503", "403"],
)
def test_a_refusal_of_one_clients_headers_closes_the_host_for_no_other(web, server, host, refusal):
    site = web(refusing_the_key(refusal), host)
    for n in range(3):  # Two URLs that are given up close a host at the third.
        answer = server.post("/v2/scrape", json={"url": site.url(f"/{n}"), "headers": KEY})
        assert not answer.json()["success"] and site.hits(f"/{n}")
    server.good("scrape", url=site.url("/plain"))
    server.good("scrape", url=site.url("/german"), headers={"Accept-Language": "de"})


def test_a_rate_limit_that_one_client_meets_holds_for_all(web, server):
    site = web(refusing_the_key(Reply("Slow down", 429, {"Retry-After": "3600"})), HOSTS[2])
    server.post("/v2/scrape", json={"url": site.url("/own"), "headers": KEY})
    answer = server.post("/v2/scrape", json={"url": site.url("/plain")}).json()
    assert answer["details"]["reason"] == "rate_limited" and site.paths == ["/own"]
