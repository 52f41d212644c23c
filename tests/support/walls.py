"""Routes that stand in front of a page."""

from base64 import b64encode

from tests.support import pages
from tests.support.web import Reply


def checked(status, page=None):
    """A script check, which leaves a cookie."""
    return lambda hit: (
        (page or pages.article())
        if "cleared=yes" in hit.cookie
        else Reply(pages.script_check(), status)
    )


def basic(user, password):
    return f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"


def behind_basic_auth(page, user, password, realm="Staff"):
    refusal = Reply("<h1>401</h1>", 401, {"WWW-Authenticate": f'Basic realm="{realm}"'})
    return lambda hit: page if hit.headers["Authorization"] == basic(user, password) else refusal
