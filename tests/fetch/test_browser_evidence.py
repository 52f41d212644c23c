"""In a real browser: what happens to a page decides its verdict, and how long it is awaited."""

import asyncio
import json
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha1

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler import Reader
from tests.support import pages
from tests.support.pages import PROSE, document, script_text
from tests.support.web import RESET, Reply, in_turn, text

pytestmark = pytest.mark.slow

HOURS = "The harbour office opens at nine and closes at five on weekdays."
MOCKS = {"OCCAM_ALLOW_PRIVATE": "127.0.0.1,127.0.0.2"}
MENU = "<nav><a href=/>Harbour</a></nav>"


def app(script, body="", root=""):
    show = "const show = (html) => { document.getElementById('root').innerHTML = html };"
    html = f"{MENU}<main><h1>Harbour office</h1>{body}<div id=root>{root}</div></main>"
    return document("Harbour", f"{html}<script>{show}{script}</script>")


def loading(url, notice):
    """Return a script that shows the data at a URL, or else a notice."""
    return f"""fetch('{url}').then(async (r) => {{
        if (!r.ok) throw Error('Request failed with status code ' + r.status);
        show((await r.json()).text);
    }}).catch((error) => show({notice}));"""


def data(status=200, **body):
    return text(json.dumps(body), "application/json", status)


def read_all(place, site, paths, **playbook):
    """Read each path once in a browser, and return the results by path."""
    once = {"preferred_start_strategy": "playwright", "max_attempts": 1} | playbook

    async def read():
        async with Reader(place.settings(MOCKS, {site.host: once})) as reader:
            return await asyncio.gather(*(reader.read(site.url(path)) for path in paths))

    with ThreadPoolExecutor(1) as thread:  # This thread's loop is the reactor's.
        return dict(zip(paths, thread.submit(asyncio.run, read()).result(), strict=True))


def reasons(results):
    return {path: each.failure and each.failure.code for path, each in results.items()}


def test_a_short_page_takes_the_verdict_of_the_request_that_it_failed_by(web, place, browser):
    unusual = script_text("<p>Tämä ei nyt onnistunut, ystävä hyvä.</p>")
    cases = {
        "/a": (app(loading("/api/404", "error.message")), "not_found"),
        "/b": (app(loading("/api/401", unusual)), "login_required"),
        "/c": (app(loading("/api/500", unusual)), "http_500"),
        "/d": (app(loading("/api/reset", unusual)), "error_page"),
        "/e": (app(loading("/private/data", unusual)), "js_shell"),
        "/f": (app("fetch('/api/404')", f"<p>{HOURS}</p>"), "not_found"),
        "/g": (app("null.rows", f"<p>{HOURS}</p>"), "error_page"),
    }
    site = web(
        {path: page for path, (page, _) in cases.items()}
        | {f"/api/{status}": data(status) for status in (401, 404, 500)}
        | {"/api/reset": RESET, "/robots.txt": text("User-agent: *\nDisallow: /private/")}
    )
    results = read_all(place, site, list(cases))
    assert reasons(results) == {path: reason for path, (_, reason) in cases.items()}
    assert results["/a"].attempts[0].outcome.signals == ("request:404 /api/404",)


def test_a_real_short_page_is_kept_whatever_fails_beside_it(web, place, browser):
    other = web({"/lib.js": text("null.rows", "text/javascript")}, "127.0.0.2")
    hours = script_text(f"<p>{HOURS}</p>")
    cases = {
        "/gated": app(f"fetch('/api/me').then(() => show({hours}))"),
        "/beside": app("fetch('/api/extra');" + loading("/api/hours", "''")),
        "/retried": app(f"fetch('/api/flaky').then(() => {{ {loading('/api/flaky', '0')} }})"),
        "/others": app(f"fetch('{other.url('/x')}').catch(() => show({hours}))"),
        "/threw": app(f"show({hours}); null.rows"),
        "/others-threw": app("", f"<p>{HOURS}</p><script src={other.url('/lib.js')}></script>"),
        "/long": app(loading("/api/extra", "error.message"), f"<p>{HOURS} {PROSE * 5}</p>"),
    }
    api = {
        "/api/me": data(401),
        "/api/extra": data(500),
        "/api/hours": data(text=HOURS),
        "/api/flaky": in_turn(data(503), data(text=HOURS)),
    }
    results = read_all(place, web(cases | api), list(cases))
    assert reasons(results) == dict.fromkeys(cases)
    assert all(HOURS in each.markdown for each in results.values())


@ensureDeferred
async def test_a_rate_limit_on_a_pages_data_is_waited_out_without_stealth(web, place, browser):
    limit = Reply("{}", 429, {"Retry-After": "1"})
    shell = document("App", "<div id=root></div><script src=/app.js></script>")
    script = "const show = (html) => { root.innerHTML = html };" + loading("/api", "error.message")
    site = web(
        {
            "/": shell,
            "/app.js": text(script, "text/javascript"),
            "/api": in_turn(limit, data(text=pages.article_body("Tides"))),
        }
    )
    out = await place.crawl(site.url())
    assert out.rungs(site.url()) == ["http", "playwright", "playwright"]
    waited = out.line(site.url())["attempts"][1]
    assert (waited["outcome"]["reason"], waited["retry_after"]) == ("rate_limited", 1)
    assert "# Tides" in out.markdown(site.url())


def spaced(messages, seconds):
    for message in messages:
        time.sleep(seconds)
        yield message
    time.sleep(20)


def socket(messages, seconds):
    """Answer as a WebSocket that sends short texts, as RFC 6455 has it."""

    def answer(hit):
        key = hit.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = b64encode(sha1(key.encode()).digest()).decode()
        headers = {"Upgrade": "websocket", "Sec-WebSocket-Accept": accept, "connection": "Upgrade"}
        frames = (bytes([0x81, len(each)]) + each.encode() for each in messages)
        return Reply(spaced(frames, seconds), 101, headers)

    return answer


def test_a_stream_is_awaited_while_it_adds_text(web, place, browser):
    lines = [f"{pages.prose(seed, 9)}." for seed in range(4)]
    add = "onmessage = (event) => root.append(event.data + ' ')"
    notice = (
        "<style>.note { position: fixed; opacity: 0 }</style>"
        "<div class=note aria-hidden=true>Connection lost.</div>"
    )
    events = (f"data: {line}\n\n".encode() for line in lines)
    site = web(
        {
            "/short": app(f"new WebSocket('/socket').{add}", f"<p>{HOURS}</p>{notice}"),
            "/long": app(f"new EventSource('/events').{add}", f"<p>{PROSE * 3}</p>"),
            "/socket": socket(lines, 1),
            "/events": text(spaced(events, 0.6), "text/event-stream"),
        }
    )
    for result in read_all(place, site, ["/short", "/long"]).values():
        assert all(line in result.markdown for line in lines)
        assert "Connection lost" not in result.markdown


def test_a_consent_dialog_is_a_wall_over_nothing_and_left_out_over_a_page(web, place, browser):
    dialog = script_text(
        "<style>.x1 { position: fixed; inset: 20% }</style><div class=x1><h1>Ihre Auswahl</h1>"
        "<p>Wir und unsere Partner setzen Cookies ein, um Besuche zu zählen und Inhalte für Sie "
        "auszuwählen. Sie können das jederzeit ändern.</p><button>Alle akzeptieren</button></div>"
    )
    ask = f"<script>document.body.insertAdjacentHTML('beforeend', {dialog})</script>"
    site = web(
        {
            "/empty": document("Harbour", f"<div id=root></div>{ask}"),
            "/short": document("Harbour", f"<h1>Office</h1><p>{HOURS}</p>{ask}"),
        }
    )
    results = read_all(place, site, ["/empty", "/short"])
    assert reasons(results) == {"/empty": "consent_wall", "/short": None}
    assert results["/short"].markdown.split() == f"# Office {HOURS}".split()


def test_a_widget_that_works_by_itself_is_awaited_and_no_other_is_touched(web, place, browser):
    def widget(start):
        script = f"""const work = () => {{
            const code = 'onmessage = () => setTimeout(() => postMessage(1), 3000)';
            const worker = new Worker(URL.createObjectURL(new Blob([code])));
            worker.onmessage = () => document.forms[0].submit();
            worker.postMessage(0);
        }}; {start}"""
        form = "<form action=/passed><altcha-widget><input type=checkbox></altcha-widget></form>"
        return document("Check", f"<h1>Verify you are human</h1>{form}<script>{script}</script>")

    site = web(
        {
            "/auto": widget("work()"),
            "/manual": widget("onclick = work"),
            "/passed": pages.article("Tides"),
        }
    )
    results = read_all(place, site, ["/auto", "/manual"])
    assert reasons(results) == {"/auto": None, "/manual": "captcha"}
    assert sum(path.startswith("/passed") for path in site.paths) == 1


def test_scrolling_gets_every_row_of_a_list_above_a_tall_footer(web, place, browser):
    def listing(rows_at_once):
        script = f"""let count = 0;
        const more = () => {{
            for (let n = 0; n < {rows_at_once} && count < 40; n++)
                rows.insertAdjacentHTML('beforeend', `<p style="height: 90px">Berth ${{++count}}.`);
        }};
        more();
        new IntersectionObserver(([entry]) => entry.isIntersecting && setTimeout(more, 200))
            .observe(sentinel);"""
        body = f"<h1>Berths</h1><p>{PROSE * 3}</p><div id=rows></div><div id=sentinel></div>"
        footer = "<footer style='height: 2500px'>Harbour</footer>"
        return document("Berths", f"<main>{body}</main>{footer}<script>{script}</script>")

    results = read_all(place, web({"/": listing(8)}), ["/"], actions=[{"scroll": 10}])
    assert results["/"].markdown.count("Berth ") == 40


def test_content_that_comes_too_late_is_thin_and_the_remedy_names_wait_for(web, place, browser):
    late = f"setTimeout(() => show({script_text(f'<p>{PROSE}</p>')}), 60000)"
    notices = (
        "Loading...",
        "Preparing your report…",
        "Your request is being processed. Do not close this window.",
    )
    site = web({f"/{n}": app(late, root=notice) for n, notice in enumerate(notices)})
    for path, result in read_all(place, site, list(site.routes)).items():
        assert result.failure and result.failure.outcome == "thin_content", path
        assert "wait_for" in result.failure.message


def test_wait_for_gets_late_content_whose_placeholder_sounds_like_a_wall(web, place, browser):
    late = f"setTimeout(() => show({script_text(f'<p class=late>{PROSE}</p>')}), 5000)"
    site = web({"/": app(late, root="Your request is being processed. Do not close this window.")})
    assert read_all(place, site, ["/"], wait_for=".late")["/"].ok


def test_an_app_is_awaited_while_it_starts_without_a_change_or_a_timer(web, place, browser):
    load = loading("/api/text", "error.message")
    spin = "const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };"
    in_slices = f"""{spin} const tasks = new MessageChannel(); let left = 100;
        tasks.port1.onmessage = () => {{
            spin(20);
            if (--left) tasks.port2.postMessage(0); else {{ {load} }}
        }};
        tasks.port2.postMessage(0);"""
    intro = f"<p>{HOURS}</p>"
    site = web(
        {
            "/inline": app(in_slices, intro),
            "/bundle": app("", f"{intro}<script async src=/app.js></script>"),
            "/app.js": text(in_slices, "text/javascript"),
            "/api/text": data(text=f"<p>{PROSE}</p>"),
        }
    )
    for path, result in read_all(place, site, ["/inline", "/bundle"]).items():
        assert PROSE.strip() in result.markdown, path
