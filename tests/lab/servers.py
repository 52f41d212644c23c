"""Debian's web servers and proxies, each on a free port of loopback for the length of a block.

with files(pages) as origin, varnish(origin.port, 'if (req.url ~ "^/staff") ...') as site:
    crawl(site.url("/"))
    site.requests()
"""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from tests.support import system
from tests.support.crawling import Workplace
from tests.support.system import require, require_path, running, wait_until
from tests.support.web import free_port

_APACHE_MODULES = "/usr/lib/apache2/modules"
_LOGGING_PROBE = "/is-the-log-ready"


@dataclass(frozen=True)
class Request:
    """A line of a server's own log."""

    at: float
    status: int
    path: str
    agent: str

    @property
    def is_disguised(self):
        """Whether it has the desktop user agent of the `stealth` rungs."""
        return "Chrome/" in self.agent and "Headless" not in self.agent


@dataclass(frozen=True)
class Server:
    folder: Path
    port: int
    proxy: str | None = None
    """The URL of the proxy through which to reach it."""

    @property
    def log(self):
        """The file with a line for each request: `request SECONDS STATUS PATH AGENT`."""
        return self.folder / "access.log"

    def url(self, path="/"):
        return f"http://127.0.0.1:{self.port}{path}"

    def requests(self):
        lines = [line.split(" ", 4) for line in self.log.read_text().splitlines()]
        logged = [line[1:] for line in lines if line[0] == "request"]
        return [
            Request(float(at), int(status), path, agent)
            for at, status, path, agent in logged
            if path != _LOGGING_PROBE
        ]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def publish(self, pages):
        """Write pages, given by path, into the folder `www`, and return that folder."""
        (self.folder / "www").mkdir(exist_ok=True)
        for path, text in pages.items():
            self.write(f"www{path}index.html" if path.endswith("/") else f"www{path}", text)
        return self.folder / "www"


# Apache and Squid refuse to run as root, and Varnish would change to a user of its own.
_UNPRIVILEGED = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}


@contextmanager
def new_server():
    with tempfile.TemporaryDirectory(prefix="lab-") as folder:
        if _UNPRIVILEGED:
            shutil.chown(folder, **_UNPRIVILEGED)
        yield Server(Path(folder), free_port())


@contextmanager
def nginx(pages=None, server="", http="", root=None):
    """Serve pages or the folder `root`, with more lines for the `server` and `http` contexts."""
    with new_server() as site:
        http += f"""include /etc/nginx/mime.types; types {{ text/javascript mjs; }}
            default_type text/html; charset utf-8;
            log_format lab 'request $msec $status $request_uri $http_user_agent';
            access_log {site.log} lab;"""
        server = f"root {root or site.publish(pages or {})}; {server}"
        with system.nginx(Workplace(site.folder), site.port, server, http):
            yield site


def files(pages):
    """Serve pages, given by path, as the origin behind a proxy."""
    return nginx(pages)


def behind_nginx(port, pages=None, server=""):
    """Put nginx before an application server, to log its requests and to serve `pages` itself."""
    return nginx(
        pages,
        http="map $http_upgrade $upgrade_or_close { default upgrade; '' close; }",
        server=f"""{server}
            location / {{ try_files $uri @app; }}
            location @app {{
                proxy_pass http://127.0.0.1:{port}; proxy_http_version 1.1; proxy_buffering off;
                proxy_set_header Host $http_host;
                proxy_set_header Upgrade $http_upgrade;
                proxy_set_header Connection $upgrade_or_close; }}""",
    )


@contextmanager
def varnish(backend_port, receive=""):
    """Run Varnish with its built-in rules and error pages, and more lines for `vcl_recv`."""
    with new_server() as site:
        rules = site.write(
            "site.vcl",
            f"""vcl 4.1;
            backend default {{ .host = "127.0.0.1"; .port = "{backend_port}"; }}
            sub vcl_recv {{ {receive} }}""",
        )
        work = ["-n", site.folder / "work"]
        daemon = [require("varnishd", "varnish"), "-F", *work, "-f", rules, "-j", "none"]
        daemon += ["-a", f"127.0.0.1:{site.port}", "-T", "none", "-s", "malloc,16m"]
        daemon += ["-p", "thread_pool_min=10"]
        logger = [require("varnishncsa", "varnish"), *work, "-w", site.log]
        logger += ["-F", "request %{%s}t.%{msec_frac}t %s %U%q %{User-Agent}i"]
        options = {"cwd": site.folder, **_UNPRIVILEGED}
        with running(daemon, site.port, **options), running(logger, **options):
            wait_until(lambda: _is_logging(site))
            yield site


def _is_logging(site):
    """Send a request, and say whether an earlier one has reached the log."""
    connection = HTTPConnection("127.0.0.1", site.port, timeout=10)
    with suppress(OSError):
        connection.request("HEAD", _LOGGING_PROBE)
        connection.getresponse()
    connection.close()
    return site.log.exists() and _LOGGING_PROBE in site.log.read_text()


@contextmanager
def haproxy(backend_port, frontend=""):
    """Run HAProxy with its built-in error pages, and more lines for its frontend."""
    with new_server() as site:
        config = site.write(
            "haproxy.cfg",
            f"""global
                maxconn 100
                log stdout format raw local0
            resolvers default  # Empty, in place of the system's name servers.
            defaults
                mode http
                timeout connect 5s
                timeout client 30s
                timeout server 30s
            frontend site
                bind 127.0.0.1:{site.port}
                log global
                option dontlognull
                capture request header User-Agent len 200
                log-format "request %Ts.%ms %ST %HU %[capture.req.hdr(0)]"
                {frontend}
                default_backend origin
            backend origin
                server origin 127.0.0.1:{backend_port}\n""",
        )
        command = [require("haproxy"), "-db", "-f", config]
        with site.log.open("w") as log, running(command, site.port, stdout=log):
            yield site


def haproxy_rate_limit(requests, seconds):
    """Return the lines of HAProxy's usual rate limit, whose `deny` answers 403."""
    return f"""stick-table type ip size 1k expire 60s store http_req_rate({seconds}s)
        http-request track-sc0 src
        http-request deny if {{ sc_http_req_rate(0) gt {requests} }}"""


@contextmanager
def apache(pages, lines=""):
    """Serve pages, with more lines of configuration."""
    modules = require_path(_APACHE_MODULES, "apache2")
    with new_server() as site:
        # One process, since mod_evasive counts in each by itself.
        config = f"""ServerName 127.0.0.1
            Listen 127.0.0.1:{site.port}
            PidFile pid
            ErrorLog error.log
            LoadModule mpm_event_module {modules}/mod_mpm_event.so
            LoadModule authz_core_module {modules}/mod_authz_core.so
            LoadModule dir_module {modules}/mod_dir.so
            LoadModule mime_module {modules}/mod_mime.so
            ServerLimit 1
            StartServers 1
            MaxRequestWorkers 25
            TypesConfig /etc/mime.types
            DocumentRoot {site.publish(pages)}
            CustomLog {site.log} "request %{{sec}}t.%{{msec_frac}}t %>s %U%q %{{User-Agent}}i"
            Define FOLDER {site.folder}
            {lines}\n"""
        command = [require("apache2"), "-DFOREGROUND", "-d", site.folder]
        command += ["-f", site.write("apache.conf", config)]
        # When it stops, Apache signals its whole process group.
        with running(command, site.port, start_new_session=True, **_UNPRIVILEGED):
            yield site


def mod_evasive(requests_a_second):
    """Return Apache's lines for mod_evasive, which sends no mail without DOSEmailNotify."""
    module = require_path(f"{_APACHE_MODULES}/mod_evasive20.so", "libapache2-mod-evasive")
    return f"""LoadModule evasive20_module {module}
        DOSLogDir ${{FOLDER}}
        DOSSiteCount {requests_a_second}"""


def mod_security():
    """Return Apache's lines for ModSecurity with the OWASP Core Rule Set."""
    module = require_path(f"{_APACHE_MODULES}/mod_security2.so", "libapache2-mod-security2")
    rules = require_path("/usr/share/modsecurity-crs/owasp-crs.load", "modsecurity-crs")
    return f"""LoadModule unique_id_module {_APACHE_MODULES}/mod_unique_id.so
        LoadModule security2_module {module}
        SecRuleEngine On
        SecStatusEngine Off
        SecDataDir ${{FOLDER}}
        Include {rules}"""


def apache_default_page():
    return require_path("/usr/share/apache2/default-site/index.html", "apache2").read_text()


@contextmanager
def squid(origin_port, rules=""):
    """Run a forward proxy that reaches only one port of loopback, after its `http_access` rules."""
    with new_server() as proxy:
        config = proxy.write(
            "squid.conf",
            f"""http_port 127.0.0.1:{proxy.port}
            udp_incoming_address 127.0.0.1
            visible_hostname localhost
            pinger_enable off
            netdb_filename none
            pid_filename none
            shutdown_lifetime 0 seconds
            cache deny all
            cache_mem 0
            cache_log {proxy.folder}/cache.log
            logformat lab request %ts.%03tu %>Hs %ru %'{{User-Agent}}>h
            acl has_request has request
            access_log stdio:{proxy.log} lab has_request
            acl origin_host dstdomain -n 127.0.0.1
            acl origin_port port {origin_port}
            {rules}
            http_access allow origin_host origin_port
            http_access deny all\n""",
        )
        command = [require("squid"), "-N", "-n", f"lab{proxy.port}", "-f", config]
        with running(command, proxy.port, cwd=proxy.folder, **_UNPRIVILEGED):
            yield proxy


def debian_version(package):
    """Return the upstream part of an installed package's version, such as 7.1.1."""
    query = ["dpkg-query", "--show", "--showformat=${source:Upstream-Version}", package]
    return subprocess.check_output(query, text=True)
