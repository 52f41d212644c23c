"""Real HTTP servers on loopback, which log what they are asked."""

import re
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zlib import crc32


@dataclass
class Reply:
    body: object = ""
    """Text, bytes, or an iterator of bytes to stream."""
    status: int = 200
    headers: dict = field(default_factory=dict)


RESET = object()
MADE_UP = re.compile(r"[/=]occam[a-z]{12}\b")
"""In the URLs that the `missing_page` check asks for."""


def redirect(location, status=302, **headers):
    return Reply("", status, {"Location": location, **headers})


def text(body, content_type="text/plain", status=200):
    return Reply(body, status, {"Content-Type": content_type})


def tagged(body, content_type="text/html; charset=utf-8"):
    """Answer with an ETag, and with 304 to a request that has it."""
    tag = f'"{crc32(body.encode() if isinstance(body, str) else body)}"'

    def answer(hit):
        is_known = hit.headers["If-None-Match"] == tag
        headers = {"ETag": tag, "Content-Type": content_type}
        return Reply("", 304, headers) if is_known else Reply(body, 200, headers)

    return answer


def in_turn(*replies):
    """Answer with each reply in turn, and then keep to the last."""
    remaining = list(replies)
    return lambda hit: remaining.pop(0) if len(remaining) > 1 else remaining[0]


def slow(seconds, reply):
    def answer(hit):
        time.sleep(seconds)
        return reply

    return answer


@dataclass
class Hit:
    method: str
    path: str
    headers: Message
    body: bytes
    at: float
    concurrent: int

    @property
    def agent(self):
        return self.headers.get("User-Agent", "")

    @property
    def cookie(self):
        return self.headers.get("Cookie", "")

    @property
    def from_browser(self):
        return "Upgrade-Insecure-Requests" in self.headers or "Sec-Fetch-Mode" in self.headers

    @property
    def from_desktop(self):
        return "Chrome/" in self.agent and "Headless" not in self.agent


class Site:
    """`routes` maps a path, or "*", to a page, a Reply, or a function from a Hit to either.

    "*" stands for the site's other pages. "**" also answers the URLs that a check makes up.
    """

    def __init__(self, routes, address="127.0.0.1", tls=None, name=None):
        self.routes = dict(routes)
        self.log = []
        self.connections = 0
        self.active = 0
        self._server = _Server((address, 0), _Handler)
        self._server.site, self._server.tls = self, tls
        self.host = name or address
        self.port = self._server.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://{self.host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    def hits(self, path=None):
        """Return the requests for a path, or for all but robots.txt and guessed URLs."""
        unasked = {"/robots.txt"} | {"/sitemap.xml"} - self.routes.keys()
        unasked |= {hit.path for hit in self.made_up}
        return [h for h in self.log if (h.path == path if path else h.path not in unasked)]

    @property
    def made_up(self):
        return [hit for hit in self.log if MADE_UP.search(hit.path)]

    def fallback_for(self, path):
        if path in ("/robots.txt", "/sitemap.xml"):
            return None
        return self.routes.get("**", None if MADE_UP.search(path) else self.routes.get("*"))

    @property
    def paths(self):
        return [hit.path for hit in self.hits()]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self):  # The inherited one looks the address up by name.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def finish_request(self, request, client_address):
        self.site.connections += 1
        with suppress(OSError):
            if self.tls:
                request = self.tls.wrap_socket(request, server_side=True)
            super().finish_request(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.active += 1
        hit = Hit(self.command, self.path, self.headers, body, time.time(), site.active)
        site.log.append(hit)
        fallback = site.fallback_for(self.path)
        reply = site.routes.get(self.path, site.routes.get(self.path.partition("?")[0], fallback))
        try:
            while callable(reply):
                reply = reply(hit)
        finally:
            site.active -= 1
        self._send(Reply("<h1>Not Found</h1>", 404) if reply is None else reply)

    do_POST = do_GET

    def _send(self, reply):
        if reply is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html; charset=utf-8"} | reply.headers
        if isinstance(body, bytes):
            headers["Content-Length"], body = len(body), [body]
        else:
            headers["Connection"] = "close"
        (self.send_response_only if "Date" in headers else self.send_response)(reply.status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    def log_message(self, *args):
        pass


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
