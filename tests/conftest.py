import logging
import os
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
import trustme
from twisted.internet import defer, error
from twisted.internet.interfaces import IResolverSimple
from zope.interface import implementer

from occam_crawler.reading.read import close_engines
from tests.support.crawling import Workplace
from tests.support.postgres import postgres_server
from tests.support.releases import RELEASES, unpack
from tests.support.system import require, require_browser
from tests.support.web import Site


def pytest_collection_modifyitems(items):
    """Mark the tests by their fixtures. One that starts a server another way marks itself."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")
        if {"web", "postgres"} & set(item.fixturenames):
            item.add_marker("server")
    # The longest tests are the top folder's. Started last, they would leave the other workers idle.
    items.sort(key=lambda item: item.path.parent != Path(__file__).parent)


@implementer(IResolverSimple)
class Names(dict):
    """The only DNS that a crawl in this process has, so no test can look up a real name."""

    def getHostByName(self, name, timeout=()):
        if name.startswith("127."):
            return defer.succeed(name)
        return defer.succeed(self[name]) if name in self else defer.fail(error.DNSLookupError(name))


@pytest.fixture(autouse=True)
def names(monkeypatch):
    from twisted.internet import reactor

    for name in os.environ:
        is_ours = name.startswith("OCCAM_") and name != "OCCAM_BROWSER_PATH"
        if is_ours or name.lower().endswith("_proxy") or name in ("DISPLAY", "WAYLAND_DISPLAY"):
            monkeypatch.delenv(name)
    reactor.installResolver(table := Names())
    return table


@pytest.fixture(autouse=True)
def no_logged_errors(caplog):
    yield
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not errors, caplog.text


@pytest.fixture(autouse=True)
def no_warm_engines():
    yield
    close_engines()


@pytest.fixture
def web():
    sites = []

    def serve(routes, address="127.0.0.1", **options):
        sites.append(Site(routes, address, **options))
        return sites[-1]

    yield serve
    for site in sites:
        site.close()


@pytest.fixture
def place(tmp_path):
    return Workplace(tmp_path)


@pytest.fixture
def browser():
    return require_browser()


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """Return a maker of server contexts, whose authority the http rung trusts."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def context(*hosts, trusted=True):
        server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        (authority if trusted else trustme.CA()).issue_cert(*hosts).configure_cert(server)
        return server

    return context


@pytest.fixture
def trusting_browser(browser, tls, tmp_path, monkeypatch):
    """Have Chromium trust that authority too."""
    certutil, store = require("certutil", "libnss3-tools"), tmp_path / "home/.pki/nssdb"
    store.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    subprocess.run([certutil, "-d", f"sql:{store}", "-N", "--empty-password"], check=True)
    trust = ["-A", "-t", "C,,", "-n", "test", "-i", tmp_path / "ca.pem"]
    subprocess.run([certutil, "-d", f"sql:{store}", *trust], check=True)


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    """The environment variables that make a command an earlier release's."""
    folder = tmp_path_factory.mktemp("release")
    environment = unpack(request.param, folder)
    where = [sys.executable, "-P", "-c", "import occam_crawler; print(occam_crawler.__file__)"]
    assert str(folder) in subprocess.check_output(where, env=os.environ | environment, text=True)
    return environment
