"""Verdicts on pages written for the purpose, one for each kind of case."""

import pytest

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.words import count_words
from occam_crawler.verdict.classifier import Hints, classify
from occam_crawler.verdict.markers import bundled_markers, compile_phrase
from tests.support import pages
from tests.support.pages import PROSE, anchors, document

NAV = f"<header><a href=/>Shop</a></header><nav><ul>{anchors(['/a', '/b', '/login'])}</ul></nav>"
FOOTER = "<footer>Copyright Harbour Ltd. All rights reserved. <a href=/terms>Terms</a></footer>"
APP = "<script src=/app.js></script>"
SENSOR = "<script src=https://js.datadome.co/tags.js></script>"
ABOUT_WALLS = (
    "<p>Anyone who collects pages meets walls sooner or later. One site says access "
    "denied, the next "
    "says your request has been blocked, and a third wants you to verify you are human first.</p>"
    '<p>Messages such as "unusual traffic" or "enable JavaScript and cookies to '
    'continue" come with '
    "a Ray ID, and the security check behind them is nearly always automated.</p>"
)
POLITE = (
    "<h1>Thanks for stopping by</h1><p>We are always glad to see new faces here, and we work hard "
    "to keep this place fast and pleasant for everyone who reads it. {} We are sorry about that, "
    "and we know it can be frustrating. If you are a person, please come back in a "
    "little while, or "
    "write to our friendly support team and we will gladly sort things out together. Thank you for "
    "your patience and understanding, and have a lovely day.</p>"
)


def verdict(body, title="Harbour", status=200, headers=None, url="http://a.test/page", **hints):
    html = body if body.startswith(("<!doctype", "{")) else document(title, body)
    return classify(
        Page(
            RawResponse(url, html.encode(), status, {"content-type": "text/html"} | (headers or {}))
        ),
        Hints(**hints),
    )


REAL = {
    "one sentence": "<p>Closed on Mondays.</p>",
    "short, with analytics": f"{NAV}<h1>Hours</h1><p>Open nine to five.</p>{FOOTER}{APP}",
    "mostly links": f"<h1>Index</h1><ul>{anchors(['/a', '/b'])}</ul>",
    "an index inside nav": (
        f"{NAV}<main><h1>Guides</h1><nav><ul>{anchors(['/a', '/b', '/c'])}</ul></nav></main>"
    ),
    "a picture with a heading": f"{NAV}<main><h1>Dawn</h1><img src=dawn.jpg></main>{APP}",
    "a vendor's script": pages.article_body("Tides") + SENSOR,
    "a contact form's CAPTCHA": (
        "<h1>Contact</h1><form><input name=name><input type=email><textarea></textarea>"
        '<div class="g-recaptcha"></div>Please complete the CAPTCHA.</form>'
    ),
    "a contact form's riddle": (
        "<h1>Contact</h1><form><input name=name><textarea></textarea>"
        "Please prove that you are human: 3 + 4 = <input name=sum></form>"
    ),
    "a contact form with room for its answer": (
        f"{NAV}<h1>Contact</h1><form>Your message <textarea></textarea></form><p id=sent></p>{APP}"
    ),
    "a product described in an aside": (
        f"{NAV}<main><h1>Rope</h1><div id=gallery></div><aside><p>{PROSE}</p></aside></main>{APP}"
    ),
    "a wall of tiles": (
        "<h1>New in</h1><div id=offers></div>"
        + "".join(f"<a href=/{n}><img src=/{n}.jpg></a>" for n in range(8))
        + APP
    ),
    "a sign-in box with a heading": (
        f"<h1>News</h1><p>{PROSE * 3}</p><h2>Log in</h2><form><input type=password></form>"
    ),
    "a link to sign in, above all else": (
        f"<a href=/login>Log in</a><form><input type=password></form><div>{PROSE * 3}</div>"
    ),
    "a sign-in box in an unmarked header": (
        "<div id=head><h2>Log in</h2><form><input type=password> Remember me</form></div>"
        f"<div>{PROSE}</div>"
    ),
    "an apology": "<h1>Hours</h1><p>Sorry, we are closed on Mondays.</p>",
    "advice about errors": (
        "<h1>Help</h1><p>If the printer shows an error, wait a minute and try again.</p>"
    ),
    "a clinic's waiting room": document(
        "Waiting room", "<h1>Waiting room</h1><p>It has twelve seats, toys and a water cooler.</p>"
    ),
    "a newsletter's CAPTCHA": (
        f'<h1>News</h1><p>{PROSE}</p><form><input type=email><div class="h-captcha"></div></form>'
    ),
    "a sign-in box beside it": f"<aside><input type=password></aside><h1>News</h1><p>{PROSE}</p>",
    "an unmarked sign-in box": (
        "<div><form>Log in <input name=user><input type=password></form></div><h1>"
        f"News</h1><p>{PROSE * 2}</p>"
    ),
    "a form for a new password": (
        "<h1>Add user</h1><form><input name=user><input type=password><input type=password></form>"
    ),
    "a cookie banner": (
        "<div class=cookie-banner>We value your privacy. Accept all cookies to "
        f"continue.</div><p>{PROSE}</p>"
    ),
    "a banner's script": (
        "<p>Open nine to five.</p><button>OK</button><script>b.onclick=()=>"
        "{document.cookie='a=1';location.reload()}</script>"
    ),
    "about walls": f"<h1>Why crawlers get blocked</h1>{ABOUT_WALLS}",
    "about walls, under a wall's name": (
        f"<article><h1>Access denied</h1>{ABOUT_WALLS}<p>{PROSE * 2}</p></article>"
    ),
    "about a status": (
        "<h1>404 Not Found</h1><p>The 404 status code means that a server has nothing at "
        f"an address. {PROSE}</p><pre>HTTP/1.1 404 Not Found</pre>"
    ),
    "a wall's word in a name": "<h1>Forbidden City</h1><p>Photographs from a winter visit.</p>",
    "a topic that walls mention": document(
        "Robots", "<h1>Robots</h1><p>Our robots weld, paint and lift, in three sizes.</p>"
    ),
    "a cookie policy": document(
        "Cookies",
        "<h1>Cookies</h1><p>We use cookies only with your consent, and you may refuse.</p>",
    ),
    "a number in a title": document(
        "404 recipes for winter", "<h1>404 recipes for winter</h1><p>Soup.</p>"
    ),
    "a numbered page": document("Page 404", "<h1>Page 404</h1><p>The harbour.</p>"),
    "about signing in": (
        "<h1>Login tips</h1><p>If you must sign in to continue, use a password manager. "
        f"{PROSE}</p>"
    ),
    "a search with no results": (
        "<h1>Search</h1><p>No products match your filters. Try fewer of them.</p>"
    ),
    "a bug report": (
        "<article><h1>Your request has been blocked after upgrade</h1><time>May</time><p>"
        f"{PROSE}</p><p>{PROSE}</p></article>"
    ),
    "a noscript note": (
        f"<noscript>Please enable JavaScript.</noscript><h1>News</h1><p>{PROSE}</p>{APP}"
    ),
    "all in noscript": f"<div id=app></div><noscript>{pages.article_body('Forum')}</noscript>{APP}",
    "no spaces": "<p>港の暦は潮で決まります。夜明け前に船が戻り、競りが始まります。</p>" + APP,
}


@pytest.mark.parametrize("name", REAL)
def test_real_content(name):
    assert verdict(REAL[name]).label == "success_real_content"


WALLS = {
    "thin_content/js_shell": [
        "<div id=root></div>" + APP,
        SENSOR,
        f"{NAV}<div id=app>Loading...</div>{FOOTER}{APP}",
        f"{NAV}<main></main>{FOOTER}{APP}",
        "<p>This site needs JavaScript to work properly.</p>",
        "<p>Please wait, our shop will open here in a second.</p><script>location = '/b'</script>",
        "<h1>Products</h1><p>Our range, kept up to date.</p><ul id=list></ul><script>"
        "fill('list')</script>",
        "<h1>{{ title }}</h1><p>{{ body }} by {{ author }}</p>" + APP,
    ],
    "thin_content/boilerplate_only": [
        "",
        "<a href=#main>Skip to main content</a><div>...</div>",
        NAV + FOOTER,
        f"{NAV}<main><h1>News</h1></main>{FOOTER}",
    ],
    "soft_block/refusal": [
        pages.SOFT_BLOCK,
        f"{NAV}<main><h1>Access denied</h1></main>{FOOTER}",
        POLITE.format("Unfortunately, your visit looks automated to us."),
        POLITE.format("Something about the way you browse makes us think you might be a bot."),
        POLITE.format(
            "Our systems noticed activity that appears to come from an automated "
            "tool, so we have paused this page."
        ),
        POLITE.format(
            "It seems that this traffic is automated, so we cannot show the page right now."
        ),
        POLITE.format(
            "We could not tell that a person, and not a script, is behind these requests."
        ),
        "<h1>Zugriff verweigert</h1><p>Bitte wenden Sie sich an uns.</p>",
        "<p>Ваш запрос был заблокирован.</p>",
        "<p>お客様のアクセスは制限されています。</p>",
        f"<p>{PROSE} We are not able to serve customers outside Canada.</p>",
        "<p>Cookies must be enabled to use this shop.</p>",
    ],
    "soft_block/consent_wall": [
        f"<h1>Before you continue</h1><p>We use cookies. {PROSE}</p><button>Accept all</button>",
        "<div role=dialog><p>We and our 812 partners store data on your device.</p>"
        "<button>Accept all</button></div>",
        "<h1>Cookies</h1><p>We use cookies to improve this site. Please accept "
        "them.</p><form><button>Accept</button><button>Decline</button></form>",
    ],
    "challenge_not_cleared/js_challenge": [
        pages.script_check(),
        "<h1>a.test</h1><p>Verify you are human by completing the action below.</p>"
        "<script>window._cf_chl_opt={}</script>",
        "<p>Checking your browser before accessing a.test.</p>" + APP,
        "<script>window.gokuProps={}</script>",
        "<h1>It is busy here</h1><p>We have saved your place in line.</p>",
        "<script src='/x/y/ips.js?KP_UIDz=1'></script>",
    ],
    "challenge_not_cleared/captcha": [
        pages.CAPTCHA,
        '<div class="cf-turnstile"></div>' + APP,
        '<script src="https://ct.captcha-delivery.com/c.js"></script>',
        "<p>Un momento.</p><form action=/das_captcha><div id=box></div></form>" + APP,
        "<p>Confirmez que vous n’êtes pas un robot.</p>",
    ],
    "hard_block/login_required": [
        pages.LOGIN,
        document("Shop: Sign in", f"<div>{PROSE * 14}</div><form><input type=password></form>"),
        f"<h1>Log in</h1><form><input type=password></form><div>{PROSE * 4}</div>",
        document(
            "Customer login page",
            f"<ul>{anchors([f'/{n}' for n in range(300)])}</ul><input type=password>",
        ),
        f"{NAV}<h1>Sign in</h1><form><input type=email><button>Next</button></form>",
        f"{NAV}<p>You must be logged in to view this page.</p>",
        '<form><input name=u><input type=password><div class="g-recaptcha"></div></form>',
    ],
    "unknown_failure/not_found": [
        f"{NAV}<h1>404</h1><p>Let us get you back on track.</p>{FOOTER}",
        f"{NAV}<h1>Sorry, we can't find that page</h1><p>{PROSE}</p>{FOOTER}",
        document("Viga 404", "<p>Seda lehte meil kahjuks ei ole.</p>"),
        "<body class=error404><h1>Ups</h1><p>Seda lehte meil kahjuks ei ole.</p>",
        "<p>お探しのページは見つかりませんでした。</p>",
        "<img src=/static/404.png><p>Ua nalowale kēia ʻaoʻao.</p>",
        document("Aloha", "<p>Ua nalowale kēia.</p>", "<link rel=canonical href=/not-found>"),
        document("Aloha", "<p>Ua nalowale.</p>", "<meta name=prerender-status-code content=404>"),
    ],
    "unknown_failure/parked_domain": [
        "<h1>a.test</h1><p>This domain is for sale. Make an offer.</p>"
    ],
    "network_error/error_page": [
        "<h1>Error establishing a database connection</h1>",
        "<p>Dear visitor, sorry! Our till has a problem today.</p>",
        "<p>Das ging leider nicht. Bitte versuchen Sie es später.</p>",
        document("Error Page", "<img src=/logo.png><p>Ua hewa kekahi mea.</p>"),
        f"{NAV}<h1>We'll be back soon!</h1><p>We are performing some maintenance.</p>",
    ],
}


@pytest.mark.parametrize(
    ("label", "body"), [(label, body) for label, bodies in WALLS.items() for body in bodies]
)
def test_what_is_no_content_despite_status_200(label, body):
    assert verdict(body).label == label


@pytest.mark.parametrize(
    ("status", "headers", "body", "label"),
    [
        (403, {}, pages.article(), "hard_block/forbidden"),
        (403, {}, pages.CAPTCHA, "challenge_not_cleared/captcha"),
        (403, {}, pages.LOGIN, "hard_block/login_required"),
        (403, {"content-type": "application/json"}, "{}", "hard_block/forbidden"),
        (429, {}, pages.CAPTCHA, "hard_block/rate_limited"),
        (429, {}, pages.script_check(), "challenge_not_cleared/js_challenge"),
        (503, {"retry-after": "5"}, pages.article(), "hard_block/rate_limited"),
        (503, {}, pages.article(), "network_error/http_503"),
        (406, {}, pages.SOFT_BLOCK, "hard_block/forbidden"),
        (404, {}, pages.LOGIN, "hard_block/login_required"),
        (404, {}, pages.SOFT_BLOCK, "hard_block/forbidden"),
        (404, {}, pages.CAPTCHA, "challenge_not_cleared/captcha"),
        (404, {}, pages.LOGIN.replace("Sign in", "Page not found"), "unknown_failure/not_found"),
        (404, {}, pages.article("Our latest news"), "unknown_failure/not_found"),
        (202, {"x-amzn-waf-action": "challenge"}, "", "challenge_not_cleared/js_challenge"),
        (200, {}, '{"error": "no"}', "non_html/application/json"),
        (200, {"server": "cloudflare", "cf-ray": "1"}, pages.article(), "success_real_content"),
        (200, {"content-type": "Image/PNG; x=\x1b"}, "", "non_html/image/png"),
        (
            200,
            {"content-type": "text/html; charset=nonsense"},
            pages.article(),
            "success_real_content",
        ),
    ],
)
def test_status_headers_and_body_are_judged_together(status, headers, body, label):
    assert verdict(body, status=status, headers=headers).label == label


def test_a_redirect_to_a_sign_in_path_is_judged_by_the_page_too():
    def landing(path, body):
        return verdict(body, url=f"http://a.test{path}", redirected=True).label

    assert landing("/login", "<div id=root></div>" + APP) == "hard_block/login_required"
    assert (
        landing("/docs/login", pages.article())
        == landing("/login-tips", "<p>Be brief.</p>")
        == "success_real_content"
    )


def test_words_are_counted_in_any_script():
    assert count_words("Two | words -") == 2
    assert 8 <= count_words("港口有自己的日历，由潮汐和渔船决定。") <= 12
    assert 5 <= count_words("ท่าเรือมีปฏิทินของตัวเองที่กำหนดโดยน้ำ") <= 11


def test_every_bundled_phrase_compiles_and_every_named_vendor_is_covered():
    markers = bundled_markers()
    compiled = [compile_phrase(phrase.pattern, is_ascii=False) for phrase in markers.phrases]
    assert not any(regex.search("") for regex in compiled)
    named = (
        "cloudflare akamai datadome human imperva aws_waf sucuri kasada f5 stackpath "
        "ddos_guard anubis"
    )
    assert set(named.split()) <= {vendor.name for vendor in markers.vendors if vendor.walls}
