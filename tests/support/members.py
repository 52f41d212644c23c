"""A site with a sign-in, and the secrets that must not leak from it."""

from tests.support import pages
from tests.support.walls import basic
from tests.support.web import redirect

SECRET = "c00kie-s3cret-value"
PASSWORD = "pa55word-s3cret"


def members_site(web, address="127.0.0.1", count=14):
    def login(hit):
        if hit.method == "POST" and f"password={PASSWORD}" in hit.body.decode():
            return redirect("/members/0", **{"Set-Cookie": f"sid={SECRET}; Path=/; HttpOnly"})
        return pages.LOGIN

    def member(hit):
        if SECRET not in hit.cookie:
            return redirect(f"/login?next={hit.path}")
        leave = '<a href="/leave">Log out</a><a href="/account/sign-out">x</a></main>'
        return pages.article(hit.path, ["/members/more"]).replace("</main>", leave)

    home = pages.article("Home", [f"/members/{n}" for n in range(count)])
    return web({"/": home, "/login": login, "*": member}, address)


def assert_no_secret(place, *texts):
    files = [
        p
        for p in place.path.rglob("*")
        if p.is_file() and p.parent.name != "sessions" and p.name != "cookies.txt"
    ]
    for data in (*(text.encode() for text in texts), *(path.read_bytes() for path in files)):
        assert SECRET.encode() not in data and PASSWORD.encode() not in data
        assert basic("ada", PASSWORD).encode() not in data
