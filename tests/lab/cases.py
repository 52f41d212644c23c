"""The lab's table of cases: a real program, its set-up, and the right verdict for each URL."""

from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from tests.lab import applications, servers
from tests.lab.applications import altcha, cookieconsent, django, klaro, vite_app
from tests.lab.content import as_html, site
from tests.lab.servers import apache, files, haproxy, nginx, varnish
from tests.lab.trial import Case
from tests.support import documents
from tests.support.crawling import OK
from tests.support.pages import document
from tests.support.web import free_port

FORBIDDEN = "hard_block/forbidden"
LOGIN = "hard_block/login_required"
NOT_FOUND = "unknown_failure/not_found"
OUTAGE = "network_error/outage"

FEW = ["/tides", "/boats"]
MANY = [f"/berth-{number}.html" for number in range(13)]
STAFF = ["/rota.html", "/wages.html", "/keys.html"]
DEAD = ["/old-fares", "/news/regatta"]
GUIDES = ["/guide/tides", "/guide/boats", "/guide/nets"]
VIEWERS = {
    "/pdf/web/viewer.html?file=": "thin_content/boilerplate_only",
    "/pdf/web/viewer.html?file=%2Fchart.pdf": "non_html/application/pdf",
    "/pdf/web/viewer.html": NOT_FOUND,  # It asks for a sample file, which Debian leaves out.
}
# The three paths that are denied come early, so a crawler that gives up then misses pages.
WITH_STAFF = as_html(site([MANY[0], *STAFF, *MANY[1:]]))
IS_STAFF = "^/(rota|wages|keys)"


def real(paths):
    """Return the verdicts of a home page and the pages that it links to."""
    return dict.fromkeys(["/", *paths], OK)


def each(paths, verdict):
    return dict.fromkeys(paths, verdict)


@contextmanager
def before_files(proxy, pages, rules):
    with files(pages) as origin, proxy(origin.port, rules) as front:
        yield front


@contextmanager
def through_squid(pages, rules):
    """Yield the origin, with Squid as its proxy and Squid's log as its log."""
    with files(pages) as origin, servers.squid(origin.port, rules) as squid:
        yield replace(squid, port=origin.port, proxy=squid.url(""))


def varnish_without_backend():
    """Only robots.txt is answered, by Varnish itself."""
    return varnish(free_port(), 'if (req.url == "/robots.txt") { return (synth(404)); }')


def react_with_failing_api():
    statuses = (
        "location = /api/orders.json { return 401; } location = /api/fares.json { return 500; }"
    )
    return vite_app("react", site(FEW, ["/old-fares", "/orders", "/fares"]), statuses)


def nginx_with_password():
    rules = 'location /members/ { auth_basic "Members"; auth_basic_user_file /dev/null; }'
    return nginx(as_html(site([*FEW, "/members/minutes"])), rules)


def nginx_with_limit_req():
    zone = "limit_req_zone $binary_remote_addr zone=all:1m rate=2r/s;"
    return nginx(as_html(site(MANY)), "limit_req zone=all burst=2 nodelay;", zone)


def nginx_with_dead_links(rules):
    return nginx(as_html(site(FEW, DEAD)), rules)


def nginx_with_notice():
    notice = document("Wps", "<h1>Wps</h1><p>Mae'r dudalen hon wedi hwylio i ffwrdd am byth.</p>")
    return nginx(as_html(site(FEW, DEAD)) | {"/wps": notice}, "error_page 404 =200 /wps;")


def pdf_viewers():
    home = as_html(site([], VIEWERS))
    return applications.pdf_js(home | {"/chart.pdf": documents.pdf("A chart of the harbour")})


REFUSALS = [
    Case(
        "varnish-denies",
        ("varnish",),
        "Denies 3 URLs, with the `Retry-After: 5` of its error page",
        partial(
            before_files,
            varnish,
            WITH_STAFF,
            f'if (req.url ~ "{IS_STAFF}") {{ return (synth(403)); }}',
        ),
        real(MANY) | each(STAFF, FORBIDDEN),
    ),
    Case(
        "nginx-denies",
        ("nginx",),
        "`deny all` for 3 URLs",
        partial(nginx, WITH_STAFF, f"location ~ {IS_STAFF} {{ deny all; }}"),
        real(MANY) | each(STAFF, FORBIDDEN),
    ),
    Case(
        "modsecurity",
        ("libapache2-mod-security2", "modsecurity-crs"),
        "The Core Rule Set refuses a link that ends in `.bak`",
        lambda: apache(as_html(site(["/tides.html", "/fares.bak"])), servers.mod_security()),
        real(["/tides.html"]) | {"/fares.bak": FORBIDDEN},
    ),
    Case(
        "squid-denies",
        ("squid",),
        "Your own proxy refuses a URL",
        partial(
            through_squid,
            as_html(site([*FEW, STAFF[0]])),
            f"acl staff urlpath_regex {IS_STAFF}\nhttp_access deny staff",
        ),
        real(FEW) | {STAFF[0]: "network_error/proxy_error"},
        allows_stealth=False,
    ),
    Case(
        "nginx-password",
        ("nginx",),
        "Basic authentication for a directory",
        nginx_with_password,
        real(FEW) | {"/members/minutes": LOGIN},
    ),
    Case(
        "django-sign-in",
        ("django", "django-allauth"),
        "The admin, and a page for members",
        lambda: django(site([*FEW, "/members/minutes"], ["/admin/"])),
        real(FEW) | each(["/admin/", "/members/minutes"], LOGIN),
    ),
]

RATE_LIMITS = [
    Case(
        "mod-evasive",
        ("apache2", "libapache2-mod-evasive"),
        "403 above 1 request a second, and then a ban of 10 s",
        lambda: apache(as_html(site(MANY)), servers.mod_evasive(1)),
        real(MANY),
        is_rate_limit=True,
    ),
    Case(
        "haproxy-rate",
        ("haproxy",),
        "403 above 6 requests in 3 s",
        partial(before_files, haproxy, as_html(site(MANY)), servers.haproxy_rate_limit(6, 3)),
        real(MANY),
        is_rate_limit=True,
    ),
    Case(
        "django-ratelimit",
        ("django-ratelimit",),
        "403 above 5 requests in 3 s",
        partial(django, site(MANY), rate="5/3s"),
        real(MANY),
        is_rate_limit=True,
    ),
    Case(
        "nginx-limit-req",
        ("nginx",),
        "`limit_req`: 503 above 2 requests a second",
        nginx_with_limit_req,
        real(MANY),
        is_rate_limit=True,
    ),
]

OUTAGES = [
    Case(
        "wordpress-maintenance",
        ("wordpress",),
        "In maintenance, as during an update",
        partial(applications.wordpress_in_maintenance, {"/robots.txt": ""}),
        {"/": OUTAGE},
        allows_stealth=False,
    ),
    Case(
        "django-maintenance",
        ("django-maintenance-mode",),
        "Maintenance starts after the home page",
        partial(django, site(FEW), maintenance_after="/"),
        {"/": OK} | each(FEW, OUTAGE),
        allows_stealth=False,
    ),
    Case(
        "django-database",
        ("django",),
        "Every page is a 500 for 10 s after the home page",
        partial(django, site(FEW), down_seconds=10),
        real(FEW),
        allows_stealth=False,
        finding="outage",
    ),
    Case(
        "varnish-dead-backend",
        ("varnish",),
        "Its backend is down",
        varnish_without_backend,
        {"/": OUTAGE},
        allows_stealth=False,
    ),
]

APPS = [
    Case(
        "next",
        ("next",),
        "A heading, a sentence and an empty box, which the browser fills",
        partial(applications.next_js, site(GUIDES)),
        real(GUIDES),
    ),
    Case(
        "react-errors",
        ("react", "vite"),
        "An empty shell, whose API answers 200, 404, 401 or 500",
        react_with_failing_api,
        real(FEW) | {"/old-fares": NOT_FOUND, "/orders": LOGIN, "/fares": "network_error/http_500"},
    ),
    Case(
        "vue-price",
        ("vue",),
        "A component replaces the `$0.00` of a whole page",
        partial(applications.static_pages, site(FEW), applications.vue_price),
        real(FEW),
        not_content=("$0.00",),
        finding="adds_value",
    ),
    Case("vue", ("vue",), "An empty shell", partial(vite_app, "vue", site(FEW)), real(FEW)),
    Case(
        "nicegui",
        ("nicegui",),
        "The text comes over a WebSocket after a second",
        partial(applications.nicegui, site(FEW)),
        real(FEW),
        not_content=("Connection lost",),
    ),
]

WIDGETS = [
    Case(
        "klaro-wall",
        ("klaro",),
        "Its dialog over an app that waits for consent",
        partial(vite_app, "react", site([]), edit=partial(klaro, holds_app=True)),
        {"/": "soft_block/consent_wall"},
    ),
    Case(
        "klaro-short-page",
        ("klaro",),
        "Its dialog over short pages",
        partial(vite_app, "react", site(FEW, paragraphs=0), edit=klaro),
        real(FEW),
        not_content=("Services we would like to use", "Accept", "Klaro"),
    ),
    Case(
        "cookieconsent",
        ("vanilla-cookieconsent",),
        "Its dialog over short pages",
        partial(vite_app, "react", site(FEW, paragraphs=0), edit=cookieconsent),
        real(FEW),
        not_content=("cookies",),
    ),
    Case(
        "cookieconsent-static",
        ("vanilla-cookieconsent",),
        "Its dialog over pages that need no browser",
        partial(applications.static_pages, site(MANY), cookieconsent),
        real(MANY),
        not_content=("cookies",),
        finding="adds_nothing",
    ),
    Case(
        "altcha-automatic",
        ("altcha",),
        '`auto="onload"`, which asks nothing of a person',
        partial(altcha, site(FEW), auto="onload"),
        real(FEW),
    ),
    Case(
        "altcha-manual",
        ("altcha",),
        "A box that a person must tick",
        partial(altcha, site(FEW), auto="off"),
        {"/": "challenge_not_cleared/captcha"},
    ),
    Case(
        "cap",
        ("@cap.js/widget",),
        "A box that a person must tick",
        applications.cap,
        {"/": "challenge_not_cleared/captcha"},
    ),
]

NO_PAGES = [
    Case(
        "nginx-try-files",
        ("nginx",),
        "`try_files` gives dead links the home page",
        partial(nginx_with_dead_links, "try_files $uri /index.html;"),
        real(FEW) | each(DEAD, NOT_FOUND),
    ),
    Case(
        "nginx-redirect-home",
        ("nginx",),
        "Dead links redirect to `/`",
        partial(nginx_with_dead_links, "error_page 404 = @home; location @home { return 302 /; }"),
        real(FEW) | each(DEAD, NOT_FOUND),
    ),
    Case(
        "nginx-error-page",
        ("nginx",),
        "`error_page` gives dead links a notice in Welsh, with status 200",
        nginx_with_notice,
        real(FEW) | each(DEAD, NOT_FOUND),
        finding="soft_404",
    ),
    Case(
        "angular-wildcard",
        ("@angular/core",),
        "The `**` route gives dead links the home page",
        partial(vite_app, "angular", site(FEW, DEAD)),
        real(FEW) | each(DEAD, NOT_FOUND),
    ),
    Case(
        "apache-default-page",
        ("apache2",),
        "Debian's default page",
        lambda: apache({"/": servers.apache_default_page()}),
        {"/": "unknown_failure/parked_domain"},
    ),
    Case(
        "pdf-js",
        ("libjs-pdf",),
        "PDF.js's viewer with no file, a file and a missing file",
        pdf_viewers,
        {"/": OK} | VIEWERS,
    ),
]

CASES = [*RATE_LIMITS, *OUTAGES, *REFUSALS, *APPS, *WIDGETS, *NO_PAGES]
