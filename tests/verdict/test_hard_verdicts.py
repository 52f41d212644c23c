"""Walls that look like pages, and pages that sound like walls."""

import pytest

from occam_crawler import judge_page
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.page.response import RawResponse
from tests.support.pages import anchors, document, prose

URL = "http://a.test/page"
MENU = f"<div><ul>{anchors(f'/section/{n}' for n in range(30))}</ul></div>"
TEASERS = "".join(
    f"<div><h3><a href=/{n}>Story {n}</a></h3><p>{prose(n, 90)}</div>" for n in range(20)
)
POLITE = (
    "<h1>We are sorry about this</h1><p>Thank you for your interest in the Quay Times. We know "
    "that your time is valuable, and we would much rather be showing you the story that you came "
    "for. Our newsroom depends on its readers, and we take care that the site stays fast for them."
    "<p>Our systems have noticed unusual traffic from your network, and so your access has been "
    "blocked for now. This can happen when many people share one connection, as in an office, a "
    "library or a hotel, or when a program on your computer is making requests by itself."
    "<p>If you believe that this is a mistake, please write to our support team, who will be glad "
    "to help. It helps them to know what you were doing at the time, which browser you use, and "
    "whether you are connected through a private network. They answer within two working days."
    "<p>We apologise again for the trouble, and hope to welcome you back very soon. In the "
    "meantime our printed edition is on sale at every newsagent along the coast, and our weekly "
    "programme can be heard on the radio each Friday evening after the shipping forecast."
)
VARNISH = (
    "<h1>Error 503 Backend fetch failed</h1><p>Backend fetch failed</p><h3>Guru Meditation:</h3>"
    "<p>XID: 98321</p><hr><p>Varnish cache server</p>"
)


@pytest.mark.parametrize(
    ("title", "body", "reason"),
    [
        ("Page not found | Quay Times", MENU + TEASERS, "not_found"),
        ("Quay Times", POLITE, "refusal"),
        ("503 Backend fetch failed", VARNISH, "error_page"),
        (
            "quaytimes.test",
            "<h1>quaytimes.test</h1><p>The owner is offering this premium name. Make an offer for "
            "this domain today.</p><a href=/1>Boat hire</a> <a href=/2>Cheap ferries</a>",
            "parked_domain",
        ),
        ("Ошибка", "<p>Доступ к сайту с вашего IP-адреса ограничен администратором.", "refusal"),
        ("Uyarı", "<p>Güvenlik nedeniyle bu siteye erişiminiz engellenmiştir.", "refusal"),
        ("提示", "<p>由于您的访问过于频繁，您的IP已被本站拦截。", "refusal"),
        ("Hinweis", "<p>Ihre IP-Adresse wurde wegen verdächtiger Aktivitäten gesperrt.", "refusal"),
        ("301 Moved Permanently", "<h1>301 Moved Permanently</h1><hr>nginx", "js_shell"),
    ],
)
def test_a_wall(title, body, reason):
    assert judge_page(document(title, body), URL).outcome.reason == reason


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Search - Quay Stores", "<h1>Search</h1><p>No products found.</p>"),
        ("Quay Stores", "<h1>No products found</h1><p>Sorry, nothing matches. Please try again."),
        ("Brass lamp", "<h1>Brass lamp</h1><p>This product is currently unavailable.<p>$40"),
        (
            "Handling errors",
            "<h1>Handling errors</h1><p>The client raises an error when a request fails.</p>"
            "<h2>403 Forbidden</h2><p>Access denied: the key may not read this resource.</p>"
            "<h2>404 Not Found</h2><p>The requested resource could not be found.</p>"
            "<h2>503 Service Unavailable</h2><p>The server is temporarily unavailable. Try again "
            "later.</p><pre>except ApiError as error: retry()</pre>",
        ),
        (
            "Ferry news",
            f"<h1>Ferry news</h1><p>{prose(1, 90)}</p><script>var slot = 'top'; document.write("
            """'<a href="https://ads.test/click?slot=' + slot + '"><img """
            """src="https://ads.test/b.gif" width="468" height="60" border="0"></a>');</script>""",
        ),
    ],
)
def test_a_real_page(title, body):
    assert judge_page(document(title, f"{MENU}<main>{body}</main>"), URL).outcome.ok


LINKS = "<a href=/>Home</a> <a href=/new>Create a song</a> <a href=/me>Your library</a>"
BUNDLE = "<script src=/app.js></script>"


def test_an_apps_bare_menu_is_a_shell():
    body = f"<div>{LINKS}</div><div class=hidden>Loading...</div>{BUNDLE}"
    assert judge_page(document("Quay Songs", body), URL).outcome.reason == "js_shell"


@pytest.mark.parametrize(
    ("body", "rendered"),
    [
        (f"<div>{LINKS}</div>", False),
        (f"<h1>Quay Songs</h1><div>{LINKS}</div>{BUNDLE}", False),
        (f"<div>{LINKS}</div>{BUNDLE}", True),
    ],
)
def test_a_page_of_a_few_links_is_whole(body, rendered):
    html = document("Quay Songs", body).encode()
    response = RawResponse(URL, html, 200, {"content-type": "text/html"}, rendered=rendered)
    assert analyse(response, AnalysisOptions()).outcome.reason is None
