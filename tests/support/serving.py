"""`occam serve`, and a site for its clients to fetch."""

import json
import os
import socket
from contextlib import contextmanager

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from tests.support import documents, pages
from tests.support.crawling import BIN
from tests.support.system import running, wait_until
from tests.support.web import free_port, text

_KETTLE = {
    "@type": "Product",
    "name": "Kettle",
    "sku": "K-1",
    "offers": {"price": "24.50", "priceCurrency": "EUR", "availability": "InStock"},
}
KETTLE = pages.document(
    "Kettle",
    f"<nav><a href='/'>Shop front</a></nav><main><h1>Kettle</h1><p class=price>€24.50</p>"
    f"<p>{pages.PROSE}</p><p class=legal>Terms apply.</p><p>{pages.prose(1)} <a href=a>More</a></p>"
    "<table><tr><th>Cord length</th><td>1.5 m</td></tr></table></main>",
    f'<script type="application/ld+json">{json.dumps(_KETTLE)}</script>',
)
_LINKS = ["a", "b?x=1", "t.pdf", "wall", "private", "/shop/kettle"]
ROUTES = {
    "/robots.txt": text("User-agent: *\nDisallow: /docs/private"),
    "/docs/": pages.distinct("Docs", links=_LINKS),
    "/docs/a": pages.distinct("A", "Café 港口"),
    "/docs/b?x=1": pages.distinct("B"),
    "/docs/t.pdf": text(documents.pdf("Dogs travel on deck."), "application/pdf"),
    "/docs/wall": pages.LOGIN,
    "/shop/kettle": KETTLE,
}


class Server(httpx2.Client):
    def good(self, route, **body):
        response = self.post(f"/v2/{route}", json=body)
        assert response.status_code == 200 and response.json()["success"], response.text
        return response.json()

    def refusal(self, status, route, **body):
        response = self.post(f"/v2/{route}", json=body)
        assert (response.status_code, response.json()["success"]) == (status, False), response.text
        return response.json()["error"]

    def abandonable(self, path, body, headers=None):
        """Send a request, and return its socket, which is to be closed without the answer."""
        data, address = json.dumps(body), (self.base_url.host, self.base_url.port)
        more = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
        connection = socket.create_connection(address)
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"{more}Content-Length: {len(data)}\r\n\r\n{data}".encode()
        )
        return connection

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    def ended(self, job):
        """Wait for a job, and return its status with the documents of every page."""
        path = f"/v2/crawl/{job['id']}"
        wait_until(lambda: self.get(path).json()["status"] != "scraping")
        status = page = self.get(path).json()
        while page["next"]:
            page = self.get(page["next"]).json()
            status["data"] += page["data"]
        return status


@contextmanager
def serving(place, *options, command="serve", **environment):
    port, flags = free_port(), place.flags({"OCCAM_ALLOW_PRIVATE": "127.0.0.1"})
    line = [BIN / "occam", command, "--port", port, *flags, *options]
    with (
        running(line, port, env=os.environ | environment, cwd=place.path) as process,
        Server(base_url=f"http://127.0.0.1:{port}", timeout=90) as server,
    ):
        server.process = process
        yield server
