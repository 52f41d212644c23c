"""A forward proxy on loopback that wants a password, and tunnels HTTPS."""

import select
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.support.walls import basic


class Proxy:
    """It takes every name to mean 127.0.0.1, so a site under .test is reached only through it."""

    def __init__(self, user, password):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.secret = basic(user, password)
        self.hosts = self._server.hosts = []
        self.address = f"127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self._relay(urlsplit(f"//{self.path}"), b"HTTP/1.1 200 OK\r\n\r\n", b"")

    def do_GET(self):
        url = urlsplit(self.path)
        kept = (f"{n}: {v}\r\n" for n, v in self.headers.items() if not n.startswith("Proxy-"))
        head = f"GET {url.path} HTTP/1.1\r\n{''.join(kept)}Connection: close\r\n\r\n"
        self._relay(url, b"", head.encode())

    def _relay(self, url, to_client, to_site):
        if self.headers["Proxy-Authorization"] != self.server.secret:
            self.send_response(407)
            self.send_header("Proxy-Authenticate", "Basic realm=proxy")
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        self.server.hosts.append(url.hostname)
        with suppress(OSError), socket.create_connection(("127.0.0.1", url.port)) as site:
            other = {site: self.connection, self.connection: site}
            self.connection.sendall(to_client)
            site.sendall(to_site)
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)

    def log_message(self, *args):
        pass
