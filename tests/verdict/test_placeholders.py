"""Placeholders, expired postings, sign-ups and form errors, and the real pages that are like them.

None of these texts is among those that the models were trained on.
"""

import pytest

from tests.support.pages import NGINX_DEFAULT, PROSE, anchors, document, prose
from tests.verdict.test_classifier import APP, FOOTER, NAV, verdict

EMAIL = "<form><input type=email><button>Send</button></form>"
FORM = "<form><label>Name</label><input name=n><label>Comments</label><textarea></textarea></form>"
APACHE_DEFAULT = (
    "<img src=/icons/logo.png><div>Apache2 Debian Default Page</div><div>It works!</div><p>This is "
    "the default welcome page used to test the correct operation of the Apache2 server after "
    "installation on Debian systems.</p><div>Configuration Overview</div><pre>/etc/apache2/\n"
    "|-- apache2.conf</pre>" + "".join(f"<p>{prose(n, 90)}</p>" for n in range(5))
)
PLACEHOLDERS = {
    "nginx": NGINX_DEFAULT,
    "Apache": document("", "<h1>It works!</h1>"),
    "Debian's Apache": document("Apache2 Debian Default Page: It works", APACHE_DEFAULT),
    "IIS": document(
        "IIS Windows Server",
        "<div id=container><a href=//iis.test/><img src=iisstart.png alt=IIS></a></div>",
    ),
    "coming soon": document(
        "Quay Bikes",
        f"<h1>Our site is coming soon</h1><p>Be the first to hear when we open.</p>{EMAIL}",
    ),
    "a hoster's": document(
        "quay.test", "<h1>quay.test</h1><p>Your hosting is set up. Upload a site to get going."
    ),
    "German": document("quay.test", "<h1>Hier entsteht in Kürze unsere neue Homepage</h1>"),
    "Spanish": document("Muelle", "<h1>Página en construcción</h1><p>Disculpe las molestias."),
    "Russian": document("quay.test", "<h1>Сайт находится в разработке</h1><p>Скоро вернёмся."),
    "Japanese": document("quay.test", "<p>このドメインは現在準備中です。</p>"),
}


@pytest.mark.parametrize("name", PLACEHOLDERS)
def test_a_placeholder(name):
    assert verdict(PLACEHOLDERS[name]).reason == "parked_domain"


@pytest.mark.parametrize(
    ("reason", "title", "body"),
    [
        ("not_found", "Jobs", "<h1>This vacancy has expired</h1><p>It is no longer open to you."),
        ("not_found", "Emplois", "<h1>Cette annonce a expiré</h1><p>Elle n'est plus en ligne."),
        ("error_page", "Write to us", f"<h2>There was a problem sending your form.</h2>{FORM}"),
        (
            "login_required",
            "Join Quay",
            "<h1>Create your account</h1><form><input type=email><input type=password>"
            "<button>Sign up</button></form><p>Already registered? <a href=/in>Sign in</a></p>",
        ),
    ],
)
def test_a_notice_in_place_of_the_page(reason, title, body):
    assert verdict(f"{NAV}<main>{body}</main>{FOOTER}", title).reason == reason


REAL = {
    "a manual's page that has moved": document(
        "quay-helpers",
        "<h1>quay-helpers</h1><p>This document has been moved to <a href=helpers.html>helpers(7)"
        "</a>.</p><p>Please let the owners of the referring site know so that they can update the "
        "link you clicked to get here.</p><p>Thanks.</p>",
    ),
    "a wiki's user": document(
        "User:Admin - Quay Wiki",
        f"{NAV}<main><h1>User:Admin</h1><p>There is currently no text in this page. You can "
        "<a href=/s>search for this page title</a> in other pages, <a href=/l>search the related "
        "logs</a>, or <a href=/e>create this page</a>.</p></main>",
        "<meta name=generator content='MediaWiki 1.39'>",
    ),
    "a registrar's own page": document(
        "Domain names | Quay Names",
        f"{NAV}<main><h1>Find your domain name</h1><form><input name=q></form><p>Register a .com "
        "for $11 a year or a .org for $13. Every name comes with DNS, forwarding and privacy.</p>"
        "<h2>Transfers</h2><p>Move your names to us and get a year added.</p><h2>Hosting</h2>"
        f"<p>Plans start at $3 a month.</p><ul>{anchors(['/prices', '/help'])}</ul></main>{FOOTER}",
    ),
    "a job": f"{NAV}<h1>Deckhand</h1><p>Full time, from May. Apply by 3 April.</p>{FOOTER}",
    "a programme": f"{NAV}<h1>Coming soon at the Quay Hall</h1><p>{PROSE}</p>{FOOTER}",
    "a contact form": f"{NAV}<h1>Write to us</h1><p>We answer within a day.</p>{FORM}",
    "a newsletter's box": (
        f"{NAV}<article><h1>Tides</h1><p>{PROSE * 5}</p><h3>Never miss a story</h3><p>Sign up for "
        f"our free weekly newsletter.</p>{EMAIL}</article>{FOOTER}"
    ),
    "all in an aside": f"{NAV}<aside><p>{prose(1)}</p><p>{prose(2)}</p></aside>{FOOTER}{APP}",
}


@pytest.mark.parametrize("name", REAL)
def test_a_real_page_that_is_like_one(name):
    assert verdict(REAL[name]).ok


def test_the_confidence_follows_the_evidence():
    article = verdict(f"{NAV}<article><h1>Tides</h1><p>{PROSE * 9}</p></article>{FOOTER}")
    bare = verdict(f"{NAV}<h1>Hours</h1><p>Nine to five.</p>{FOOTER}{APP}")
    assert article.ok and bare.ok
    assert bare.confidence < article.confidence


def test_a_users_marker_decides_whatever_the_model_thinks():
    found = verdict(f"<h1>Tides</h1><p>{PROSE * 9}</p>", block_markers=["read the weather"])
    assert (found.reason, found.confidence) == ("refusal", 1)
