"""Which failures beside a short page overrule its verdict, and which it is kept in spite of."""

import pytest

from occam_crawler.urls.hosts import same_owner
from occam_crawler.verdict.browser_evidence import (
    BrowserEvidence,
    ShownText,
    Thrown,
    ruling_on,
)
from occam_crawler.verdict.exchanges import Exchange
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

SITE = "https://shop.test"
OK = AccessOutcome(Outcome.SUCCESS, None, 200, word_count_estimate=20)
LONG = AccessOutcome(Outcome.SUCCESS, None, 200, word_count_estimate=400)
THIN = AccessOutcome(Outcome.THIN_CONTENT, Reason.JS_SHELL, 200)
GUESS = AccessOutcome(Outcome.SOFT_BLOCK, Reason.REFUSAL, 200, ("meaning:block",))
CHECK = AccessOutcome(Outcome.CHALLENGE, Reason.JS_CHALLENGE, 200, ("anubis:anubis_challenge",))
LINE = "The brass lamp burns for nine hours on one filling."


def before(text):
    return ShownText(text, 0)


def after(text):
    return ShownText(text, 9)


def asked(path, status, at=5, **more):
    return Exchange(SITE + path, at, status, **more)


def ruled(verdict, texts=(), exchanges=(), **more):
    evidence = BrowserEvidence(f"{SITE}/items/lamp", texts, exchanges=exchanges, **more)
    ruling = ruling_on(verdict, evidence)
    return ruling and (ruling.reason or ruling.request.status)


@pytest.mark.parametrize(
    ("verdict", "texts", "exchanges", "expected"),
    [
        (OK, [after("Request failed with status code 404")], [asked("/api/x", 404)], 404),
        (OK, [after("読み込めませんでした")], [asked("/api/x", 500)], 500),
        (OK, [before(LINE * 3), after("Hoppla")], [asked("/api/lamp.json", 410)], 410),
        (OK, [before(LINE * 3), after("Hoppla")], [asked("/get?id=lamp", 410)], 410),
        (OK, [after("Hoppla")], [asked("/rest/lamp", 404, is_own=False)], 404),
        (OK, [after("Error 401")], [asked("/api/me", 401)], 401),
        (OK, [after("Token has expired")], [asked("/me", 401, strings=["Token has expired"])], 401),
        (OK, [after("Hoppla")], [asked("/api/x", 500), asked("/api/y", 429, at=4)], 429),
        (OK, [after("Hoppla")], [asked("/api/x", 200, at=1), asked("/api/x", 500)], 500),
        (
            OK,
            [after("That did not work out")],
            [asked("/locales/en.json", 200, strings=["That did not work out"]), asked("/x", 404)],
            404,
        ),
        (OK, [after("Network Error")], [asked("/api/x", None)], "error_page"),
        (GUESS, [after("Slow down, friend")], [asked("/api/x", 429)], 429),
        (THIN, [], [asked("/graphql", 502, method="POST")], 502),
        (THIN, [], [asked("/app.js", 429, is_script=True)], 429),
    ],
)
def test_a_failed_request_decides(verdict, texts, exchanges, expected):
    assert ruled(verdict, texts, exchanges) == expected


@pytest.mark.parametrize(
    ("verdict", "texts", "exchanges"),
    [
        (LONG, [after("Error 500")], [asked("/api/lamp", 500)]),
        (CHECK, [after("Error 500")], [asked("/api/x", 500)]),
        (OK, [before(LINE)], [asked("/api/x", 500)]),
        (OK, [before(LINE * 2), after("No news today")], [asked("/api/x", 500)]),
        (OK, [after(LINE * 4)], [asked("/api/x", 404)]),
        (OK, [after(LINE)], [asked("/api/me", 401)]),
        (OK, [after(LINE)], [asked("/api/auth/session", 401)]),
        (OK, [before(LINE), after("Not signed in (401)")], [asked("/api/user", 401)]),
        (OK, [after(LINE)], [asked("/api/views/lamp", 500)]),
        (OK, [after(LINE)], [asked("/ads/slot", 404)]),
        (OK, [after(LINE)], [asked("/api/event", 429, method="POST")]),
        (OK, [after(LINE)], [asked("/c?id=lamp", 500, is_own=False)]),
        (OK, [after(LINE)], [asked("/api/x?try=1", 503), asked("/api/x?try=2", 200, at=6)]),
        (OK, [after(LINE)], [asked("/de/lamp", 404), asked("/en/lamp", 200, strings=[LINE])]),
        (OK, [after(LINE)], [asked("/old.js", 404, is_script=True)]),
        (THIN, [], [asked("/old.js", 404, is_script=True)]),
        (THIN, [], [asked("/analytics", 404)]),
    ],
)
def test_a_failed_request_changes_nothing(verdict, texts, exchanges):
    assert ruled(verdict, texts, exchanges) is None


@pytest.mark.parametrize(
    ("verdict", "text", "boxes", "script", "expected"),
    [
        (THIN, "", [], "/app.js", "error_page"),
        (OK, LINE, ["details"], "/app.js", "error_page"),
        (OK, "TypeError: rows is not iterable", [], "/app.js", "error_page"),
        (OK, LINE, [], "/app.js", None),
        (OK, LINE, ["modal-root", "adSlot"], "/app.js", None),
        (OK, LINE, ["details"], "/analytics.js", None),
        (OK, LINE * 3, ["details"], "/app.js", None),
    ],
)
def test_an_exception_counts_if_it_left_the_page_unfilled(verdict, text, boxes, script, expected):
    thrown = [Thrown("rows is not iterable", SITE + script)]
    assert ruled(verdict, [after(text)], empty_boxes=boxes, thrown=thrown) == expected


def test_a_page_that_is_still_waiting_is_thin_and_no_wall():
    pending = [asked("/api/x", None, is_pending=True)]
    assert ruled(GUESS, [before("Hold on")], pending) == "js_shell"
    assert ruled(OK, [before("Einen Augenblick…")], has_late_timer=True) == "js_shell"
    assert ruled(GUESS, [before("Go away")]) is None
    assert ruled(OK, [before(LINE)], pending, has_late_timer=True) is None
    assert ruled(THIN, [], pending, has_consent_dialog=True) is None
    assert ruled(THIN, has_consent_dialog=True) == "consent_wall"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("app.example.co.uk", "api.example.co.uk", True),
        ("one.co.uk", "two.co.uk", False),
        ("one.github.io", "two.github.io", False),
        ("127.0.0.1", "127.0.0.2", False),
    ],
)
def test_a_site_owns_the_hosts_under_its_registered_domain(first, second, expected):
    assert same_owner(f"https://{first}/", f"https://{second}/") is expected
