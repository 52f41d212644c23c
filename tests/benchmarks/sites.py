"""The benchmarks' sites. Each real page holds a token, which is what a crawler is scored by."""

import asyncio
import gzip
import random
import re
import threading
import time
from collections import Counter
from functools import cache
from hashlib import sha256

from tests.support import pages
from tests.support.web import Reply, Site, free_port, text

WORDS = pages.PROSE.lower().replace(",", "").replace(".", "").split()
KINDS = (
    "open",
    "script-only",
    "soft block",
    "script check",
    "no headless",
    "captcha",
    "rate limit",
    "flaky",
    "robots",
)
MIXED_PAGES = 20


def token(host, number):
    return "tok" + sha256(f"{host} {number}".encode()).hexdigest()[:16]


def body(host, number, count, links=40, paragraphs=36):
    """A page's body of about 25 KB, with boilerplate, and links that reach the whole site."""
    chance = random.Random(f"{host} {number}")
    targets = [(2 * number + 1) % count, (2 * number + 2) % count]
    targets += [chance.randrange(count) for _ in range(links - 12)]
    prose = "".join(f"<p>{' '.join(chance.choices(WORDS, k=110))}.</p>" for _ in range(paragraphs))
    return (
        f"<nav><ul>{pages.anchors(f'/p/{n}' for n in range(min(10, count)))}</ul></nav>"
        f"<main><h1>Harbour notes {number}</h1><p>{token(host, number)}</p>{prose}"
        f"<ul>{pages.anchors(f'/p/{n}' for n in targets)}</ul></main><footer>Harbour Ltd</footer>"
    )


class LightServer:
    """Pages on many hosts, from a server that is light enough not to be the limit.

    It keeps every connection open. `page(address, path)` gives a body, or None. A page's ETag is
    its length.
    """

    def __init__(self, addresses, page, latency=0.0):
        self._page, self._latency = page, latency
        self.bytes_sent = 0
        self.port = free_port()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        starting = asyncio.start_server(self._serve, addresses, self.port)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)

    async def _serve(self, reader, writer):
        address = writer.get_extra_info("sockname")[0]
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                name = re.search(r"(?i)\nhost: ([^:]+)", head)[1]
                page = self._page(name if name.endswith(".localhost") else address, head.split()[1])
                if self._latency:
                    await asyncio.sleep(self._latency)
                status, page = ("200 OK", page) if page else ("404 Not Found", b"")
                tag = f'"{len(page)}"'
                if page and f"If-None-Match: {tag}" in head:
                    status, page = "304 Not Modified", b""
                head = f"HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\n"
                head += f"ETag: {tag}\r\nContent-Length: {len(page)}\r\n\r\n"
                self.bytes_sent += len(head) + len(page)
                writer.write(head.encode() + page)
        except (EOFError, OSError):
            writer.close()


def addresses(count):
    return [f"127.0.1.{n + 1}" for n in range(count)]


class OpenSites(LightServer):
    def __init__(self, hosts, pages_each, latency=0.0, paragraphs=36):
        @cache
        def page(address, path):
            if path.startswith("/p/"):
                number = int(path[3:])
                content = body(address, number, pages_each, paragraphs=paragraphs)
                return pages.document(f"Notes {number}", content).encode()
            return None

        numbered = [(address, n) for address in addresses(hosts) for n in range(pages_each)]
        self.tokens = {token(*each) for each in numbered}
        for address, number in numbered:
            page(address, f"/p/{number}")
        super().__init__(addresses(hosts), page, latency)
        self.seeds = [f"http://{address}:{self.port}/p/0" for address in addresses(hosts)]


class ScriptedSite(LightServer):
    """A static site of three layouts, whose script adds one line of advertising to each page."""

    LAYOUTS = ("note", "note", "note", "guide", "index")
    SCRIPT = (
        b"document.querySelector('main').insertAdjacentHTML('beforeend',"
        b" '<p>Sponsored: Acme ropes hold in any weather.</p>')"
    )

    def __init__(self, count):
        address = addresses(1)[0]
        self._pages = {f"/p/{n}": self._document(address, n, count) for n in range(count)}
        self.tokens = {token(address, n) for n in range(count)}
        self.page_requests = 0
        super().__init__([address], self._answer)
        self.seeds = [f"http://{address}:{self.port}/p/0"]

    def _document(self, address, number, count):
        layout = self.LAYOUTS[number % len(self.LAYOUTS)]
        content = f"<div class={layout}>{body(address, number, count)}</div>"
        return pages.document(f"Notes {number}", f"{content}<script src=/ad.js></script>").encode()

    def _answer(self, address, path):
        if path == "/ad.js":
            return self.SCRIPT
        self.page_requests += path not in ("/robots.txt", "/sitemap.xml", "/favicon.ico")
        return self._pages.get(path)


class BroadSites(LightServer):
    """Many hosts under .localhost, each with a home page and one more."""

    def __init__(self, hosts):
        def page(name, path):
            number = {"/": 0, "/p/1": 1}.get(path)
            if number is None:
                return b"User-agent: *\nDisallow: /private/\n" if path == "/robots.txt" else None
            return pages.article(token(name, number), ["/p/1"]).encode()

        super().__init__(["127.0.0.1"], page)
        names = [f"site{n}.localhost" for n in range(hosts)]
        self.tokens = {token(name, n) for name in names for n in (0, 1)}
        self.seeds = [f"http://{name}:{self.port}/" for name in names]


class RealSites(LightServer):
    """Saved pages on 8 hosts, each with a token added, under an index that links to them."""

    ARGUMENTS = "-amax_depth=1", "-abackend_policy=http", "-aaccess_max_attempts=1"
    """No browser, since these pages would call their own hosts. One attempt, as the peers make."""

    def __init__(self, folder, count):
        served, self.tokens = {}, set()
        files = sorted(folder.glob("html/*.html.gz"))[:count]
        for host, address in enumerate(addresses(8)):
            own = dict(enumerate(files[host::8]))
            index = pages.article(token(address, "index"), [f"/p/{n}" for n in own])
            served[address, "/"] = index.encode()
            for number, path in own.items():
                self.tokens.add(token(address, number))
                mark = f"<!-- {token(address, number)} -->".encode()
                served[address, f"/p/{number}"] = gzip.decompress(path.read_bytes()) + mark
        super().__init__(addresses(8), lambda address, path: served.get((address, path)))
        self.seeds = [f"http://{address}:{self.port}/" for address in addresses(8)]


class MixedSites:
    """Nine sites of twenty pages, one of each kind. The CAPTCHA's pages cannot be had."""

    def __init__(self):
        self._asked = Counter()
        self.sites = {kind: self._site(kind, f"127.0.2.{n + 1}") for n, kind in enumerate(KINDS)}
        self.seeds = [site.url("/") for site in self.sites.values()]
        self.tokens = {
            token(site.host, n)
            for kind, site in self.sites.items()
            for n in range(MIXED_PAGES)
            if n == 0 or not (kind == "captcha" or (kind == "robots" and n >= 15))
        }

    def close(self):
        for site in self.sites.values():
            site.close()

    def _site(self, kind, host):
        def answer(hit):
            number = int(hit.path.partition("?")[0].rpartition("/")[2] or 0)
            content = body(host, number, MIXED_PAGES).replace('"/p/0"', '"/"')
            if number == 0:
                content += pages.anchors(f"/p/{n}" for n in range(1, MIXED_PAGES))
            self._asked[host, number] += 1
            return self._gate(kind, hit, number, self._asked[host, number], content)

        denied = (
            "".join(f"Disallow: /p/{n}\n" for n in range(15, MIXED_PAGES))
            if kind == "robots"
            else ""
        )
        routes = {"/": answer, "/robots.txt": text(f"User-agent: *\n{denied}")}
        return Site(routes | {f"/p/{n}": answer for n in range(1, MIXED_PAGES)}, host)

    def _gate(self, kind, hit, number, asked, content):
        if kind == "script-only":
            draw = f"root.innerHTML = {pages.script_text(content)}"
            return pages.document("App", f"<div id=root></div><script>{draw}</script>")
        if kind == "soft block" and not hit.from_browser:
            return pages.SOFT_BLOCK
        if kind == "script check" and not ("cleared=yes" in hit.cookie and "Chrome/" in hit.agent):
            return Reply(pages.script_check(), 403)
        if kind == "no headless" and not hit.from_desktop:
            return Reply(pages.FORBIDDEN, 403)
        if kind == "captcha" and number:
            return pages.CAPTCHA
        if kind == "rate limit" and number == 7 and asked == 1:
            self._limited_until = time.time() + 1
        if kind == "rate limit" and time.time() < getattr(self, "_limited_until", 0):
            return Reply("Slow down", 429, {"Retry-After": "1"})
        if kind == "flaky" and number % 5 == 3 and asked == 1:
            return Reply("<h1>Bad gateway</h1>", 502)
        return pages.document(f"Notes {number}", content)
