"""Making a saved wall safe to open in a browser, and undoing that to judge it again."""

import re

_POLICY = (
    b'<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    b"style-src 'unsafe-inline'; img-src data:; form-action 'none'\">"
)
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*<!doctype [^<>]*>)?", re.IGNORECASE)
# The policy does not stop a <meta> refresh, so the attribute is renamed.
_ATTRIBUTE = re.compile(rb"[hH](?i:ttp-equiv)")
_PREFIX = b"data-disarmed-"


def disarm(html: bytes) -> bytes:
    """Return HTML that runs no script, loads nothing and leads nowhere by itself."""
    preamble = _PREAMBLE.match(html)
    assert preamble
    return preamble[0] + _POLICY + _ATTRIBUTE.sub(_PREFIX + rb"\g<0>", html[preamble.end() :])


def as_served(html: bytes) -> bytes:
    return html.replace(_POLICY, b"", 1).replace(_PREFIX, b"") if _POLICY in html else html
