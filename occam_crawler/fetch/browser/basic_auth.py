"""HTTP Basic authentication in the window. Chromium shows no dialog for it while it is automated.

So a form takes the place of the site's 401. It is sent to a name that cannot exist, and is
answered here.
"""

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from typing import Any
from urllib.parse import parse_qs

from occam_crawler.urls.parsing import origin_of, path_of
from occam_crawler.verdict.basic_auth import basic_auth_marker, realm_in

FORM_URL = "https://sign-in.invalid/"

_FORM = """<!doctype html><meta charset="utf-8"><title>Sign in to {origin}</title>
<body style="font: 16px sans-serif; max-width: 30em; margin: 4em auto">
<h1>Sign in</h1>
<p>{origin} asks for a user and password, for “{realm}”. {note}</p>
<form method="post" action="{action}">
<p><label>User <input name="user" autofocus></label>
<p><label>Password <input name="password" type="password"></label>
<p><button>Sign in</button></form>"""


class BasicAuthPrompt:
    def __init__(self) -> None:
        self.credentials: dict[str, str] = {}
        """As a session keeps them."""
        self._asked_for: str | None = None

    @property
    def is_shown(self) -> bool:
        return self._asked_for is not None

    def form_for(self, event: Mapping[str, Any]) -> dict[str, Any] | None:
        """Return the response that is to stand for a paused one, if that asks for Basic."""
        named = ((h["name"].lower(), h["value"]) for h in event.get("responseHeaders", ()))
        offers = ", ".join(value for name, value in named if name == "www-authenticate")
        marker = basic_auth_marker({"www-authenticate": offers})
        if event.get("responseStatusCode") != 401 or marker is None:
            return None
        url = self._asked_for = event["request"]["url"]
        was_refused = self.credentials.pop(_directory_of(url), None)
        html = _FORM.format(
            origin=escape(origin_of(url)),
            realm=escape(realm_in([marker]) or ""),
            note="It did not accept the last ones." if was_refused else "",
            action=FORM_URL,
        )
        headers = {"Content-Type": "text/html", "Cache-Control": "no-store"}
        return _response(401, headers) | {"body": b64encode(html.encode()).decode()}

    def answer(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """Take in the form, and return a redirect to the URL that it stood for."""
        url, self._asked_for = self._asked_for, None
        if url is None:
            return _response(204, {})
        fields = parse_qs(request.get("postData", ""))
        pair = ":".join(fields.get(name, [""])[0] for name in ("user", "password"))
        self.credentials[_directory_of(url)] = f"Basic {b64encode(pair.encode()).decode()}"
        return _response(303, {"Location": url})


def _directory_of(url: str) -> str:
    return f"{origin_of(url)}{path_of(url).rpartition('/')[0]}/"


def _response(status: int, headers: Mapping[str, str]) -> dict[str, Any]:
    listed = [{"name": name, "value": value} for name, value in headers.items()]
    return {"responseCode": status, "responseHeaders": listed, "body": ""}
