"""Applications and widgets, each served through nginx for the length of a block.

`articles` is what `content.site` returns. The apps' own sources are in apps/.
"""

import json
import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.lab import content, installs
from tests.lab.servers import behind_nginx, nginx
from tests.support.system import QUIET, require, require_path, running
from tests.support.web import free_port


@contextmanager
def _serving(command, port, pages=None, server="", env=None):
    """Run an application server in an empty folder, behind nginx."""
    environment = os.environ | QUIET | (env or {})
    with (
        tempfile.TemporaryDirectory() as folder,
        running(command, port, cwd=folder, env=environment),
        behind_nginx(port, pages, server) as site,
    ):
        yield site


def npm_files():
    """Return nginx's lines that serve the npm packages under /npm/, in place of a CDN."""
    return f"location /npm/ {{ alias {installs.node_modules()}/; }}"


def django(articles, **options):
    """The options are those of apps/django_site.py."""
    port, pages = free_port(), json.dumps(content.as_html(articles))
    script = installs.APPS / "django_site.py"
    return _serving([installs.python(), script, port, pages, json.dumps(options)], port)


def nicegui(articles):
    port, script = free_port(), installs.APPS / "nicegui_site.py"
    # NiceGUI ignores the given port if it finds itself under pytest.
    command = ["env", "-u", "PYTEST_CURRENT_TEST", installs.python(), script]
    return _serving([*command, port, json.dumps(articles)], port)


def next_js(articles):
    """The home page is rendered on the server. Pages under /guide/ fetch their text."""
    port, app = free_port(), installs.built("next", "next")
    command = [installs.node_modules() / ".bin/next", "start", app, "-H", "127.0.0.1", "-p", port]
    home = {"HOME_PAGE": json.dumps(articles["/"])}
    return _serving(command, port, content.as_api(articles), env=home)


def altcha(articles, auto):
    """Every page is behind the widget, whose `auto` is "onload" or "off"."""
    port, script = free_port(), installs.built("altcha") / "server.mjs"
    pages = json.dumps(content.as_html(articles))
    return _serving([require("node", "nodejs"), script, port, auto, pages], port, None, npm_files())


def cap():
    """The home page asks a person to tick Cap's box."""
    gate = """<!doctype html><html lang="en"><head><title>One moment</title>
        <script>window.CAP_CUSTOM_WASM_URL = "/npm/@cap.js/wasm/browser/cap_wasm_bg.wasm"</script>
        <script src="/npm/@cap.js/widget/cap.min.js"></script></head>
        <body><h1>Verify that you are human</h1><form method="post">
        <cap-widget data-cap-api-endpoint="/cap/"></cap-widget><button>Continue</button>
        </form></body></html>"""
    return nginx({"/": gate}, npm_files())


def vite_app(framework, articles, server="", edit=lambda shell: shell):
    """Serve the "react", "vue" or "angular" app for every path. `edit` changes its index.html."""
    built = installs.built(framework, "vite") / "dist"
    pages = {"/": edit((built / "index.html").read_text())} | content.as_api(articles)
    locations = f"""{server} {npm_files()}
        location /assets/ {{ root {built}; }}
        location /api/ {{ }}
        location / {{ try_files $uri /index.html; }}"""
    return nginx(pages, locations)


def klaro(shell, must_consent=True, holds_app=False):
    """Add Klaro to an app's shell. With `holds_app`, the app starts only after consent."""
    services = [
        {"name": "app", "title": "Harbour app", "purposes": ["functional"]},
        {"name": "statistics", "title": "Visitor statistics", "purposes": ["analytics"]},
    ]
    config = {"mustConsent": must_consent, "acceptAll": True, "services": services}
    if holds_app:
        held = 'type="text/plain" data-type="module" data-name="app" data-src='
        assert 'type="module" crossorigin src=' in shell
        shell = shell.replace('type="module" crossorigin src=', held)
    scripts = f"""<script>var klaroConfig = {json.dumps(config)}</script>
        <script defer src="/npm/klaro/dist/klaro.js"></script>"""
    return shell.replace("</head>", f"{scripts}</head>")


def cookieconsent(shell):
    """Add vanilla-cookieconsent's dialog to an app's shell."""
    dialog = {
        "title": "We use cookies",
        "description": "We use cookies to run this site and to count visits. You can accept all "
        "of them, or only those that are necessary, and change your mind at any time.",
        "acceptAllBtn": "Accept all",
        "acceptNecessaryBtn": "Reject all",
    }
    config = {
        "disablePageInteraction": True,
        "hideFromBots": False,
        "categories": {"necessary": {"enabled": True, "readOnly": True}, "analytics": {}},
        "language": {"default": "en", "translations": {"en": {"consentModal": dialog}}},
    }
    files = "/npm/vanilla-cookieconsent/dist/cookieconsent"
    scripts = f"""<link rel="stylesheet" href="{files}.css"><script src="{files}.umd.js"></script>
        <script>CookieConsent.run({json.dumps(config)})</script>"""
    return shell.replace("</body>", f"{scripts}</body>")


def static_pages(articles, edit):
    """Serve pages that are whole without scripts, after `edit` has added some to each."""
    pages = {path: edit(html) for path, html in content.as_html(articles).items()}
    return nginx(pages, npm_files())


def vue_price(page):
    """Add a fare of $0.00 to a page, and a Vue component that puts the real one in its place."""
    component = "{data: () => ({fare: 12.5}), template: 'The fare is ${{ fare.toFixed(2) }}'}"
    scripts = f"""<script src="/npm/vue/dist/vue.global.prod.js"></script>
        <script>Vue.createApp({component}).mount("#fare")</script>"""
    page = page.replace("</h1>", '</h1><p id="fare">The fare is $0.00</p>')
    return page.replace("</body>", f"{scripts}</body>")


@contextmanager
def wordpress_in_maintenance(pages=None):
    """WordPress as it is during an update, when it needs no database. nginx serves `pages`."""
    source, port = require_path("/usr/share/wordpress", "wordpress"), free_port()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name in ("index.php", "wp-blog-header.php", "wp-load.php", "wp-settings.php"):
            shutil.copy(source / name, root)
        (root / "wp-includes").symlink_to(source / "wp-includes")
        (root / "wp-config.php").write_text(
            "<?php define('WP_HTTP_BLOCK_EXTERNAL', true); require ABSPATH . 'wp-settings.php';"
        )
        (root / ".maintenance").write_text(f"<?php $upgrading = {int(time.time())};")
        command = [require("php", "php-cli"), "-S", f"127.0.0.1:{port}", root / "index.php"]
        with _serving(command, port, pages) as site:
            yield site


def pdf_js(pages):
    """Serve pages, and PDF.js's viewer as /pdf/web/viewer.html."""
    viewer = require_path("/usr/share/javascript/pdf", "libjs-pdf")
    return nginx(pages, f"location /pdf/ {{ alias {viewer}/; }}")
