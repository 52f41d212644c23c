"""Sign-in URLs, and the deny rules that keep a crawl out of a login flow."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from occam_crawler.urls.parsing import host_of, path_of, query_of

# Whole segments only: /login-tips is an article.
_SIGN_IN = re.compile(
    r"(?:^|[/:])(?:(?:wp-|user|service|customer|account)?(?:log|sign)[-_]?(?:in|on)"
    r"|sso|authorize|authenticate|sessions?/new|saml2?|anmelden|connexion|iniciar-sesion)"
    r"(?:\.\w{2,6})?(?=/|;|$)",
    re.IGNORECASE,
)
_SIGN_OUT = re.compile(
    r"(?<![a-z])(user|account|customer|do|wp-)?(log|sign)(ged)?([-_ ]me)?[-_ +]?(out|off)(?![a-z])"
    r"|end[-_]?session|sessions?/(destroy|delete|end)\b|abmeld|ausloggen|d[ée]connex|d[ée]connecter"
    r"|cerrar[-_ ]sesi[oó]n|uitloggen|wyloguj|выйти|выход|ログアウト|退出|登出|注销|로그아웃"
    r"|(?<![a-z])(logg?a?[-_ ]?u[td]|kirjaudu[-_ ]ulos|terminar[-_ ]sess[aã]o)(?![a-z])"
    r"|odhl[aá]sit|kijelentkez|disconnetti|deconectare|вийти"
    r"|(?<![^/])(sair|salir|esci|çıkış|cikis)(?![^/?])",
    re.IGNORECASE,
)
_WORD_WITH_SIGN_OUT = re.compile(rf"(?:{_SIGN_OUT.pattern})[a-zé]*", re.IGNORECASE)
_IN_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=Log|Sign)")
_SIGN_IN_HOST = re.compile(r"(login|signin|sso|auth|accounts|idp)\.[^.]+\.")
_FRONT_CONTROLLER = re.compile(r"(^|/(index|default|main)\.\w+)$", re.IGNORECASE)
_ROUTING_PARAMETERS = frozenset({"action", "do", "mode", "page", "route", "title", "view", "r"})


def beside_sign_out(text: str) -> tuple[str, str] | None:
    """Return what a text has before and after its words for signing out, if it has those."""
    text = _IN_CAMEL_CASE.sub(" ", text)
    found = _WORD_WITH_SIGN_OUT.search(text)
    return (text[: found.start()], text[found.end() :]) if found else None


def looks_like_sign_in(url: str) -> bool:
    """Say whether the URL alone suggests a sign-in page."""
    return bool(
        _SIGN_IN.search(unquote(path_of(url)))
        or _SIGN_IN.search(url.partition("#")[2].partition("?")[0])
        or _sign_in_parameters(url)
        or _SIGN_IN_HOST.match(host_of(url))
    )


@dataclass(frozen=True)
class LoginRule:
    """Denies one sign-in page, whatever return address it is given.

    Where one path serves a whole site (`/index.php?action=login`), `parameters` narrows the rule
    to the URLs that have those; a value of None stands for any.
    """

    host: str
    path: str
    parameters: tuple[tuple[str, str | None], ...] = ()

    @classmethod
    def for_page(cls, url: str) -> "LoginRule | None":
        """Return the rule for a sign-in page, or None if any rule would deny other pages too."""
        host, path = host_of(url), _path(url)
        if _SIGN_IN.search(path):
            return cls(host, path)
        parameters: tuple[tuple[str, str | None], ...] = _sign_in_parameters(url)
        if parameters or not (_FRONT_CONTROLLER.search(path) or "#" in url):
            return cls(host, path, parameters)
        pairs = parse_qsl(query_of(url))
        parameters = tuple((name, None if "/" in value else value) for name, value in pairs)
        return cls(host, path, parameters) if parameters else None

    def covers(self, url: str) -> bool:
        if host_of(url) != self.host:
            return False
        path = _path(url)
        # The steps of a flow lie under a path that names it: /login/forgot, /login/sso.
        below = path.startswith(self.path + "/") and _SIGN_IN.search(self.path)
        if path != self.path and not below:
            return False
        given = dict(parse_qsl(query_of(url)))
        return all(
            name in given and value in (None, given[name]) for name, value in self.parameters
        )

    def __str__(self) -> str:
        query = "&".join(f"{name}={value or '*'}" for name, value in self.parameters)
        return f"{self.host}{self.path or '/'}" + (f"?{query}" if query else "")


def _path(url: str) -> str:
    return unquote(path_of(url)).partition(";")[0].rstrip("/")


def _sign_in_parameters(url: str) -> tuple[tuple[str, str], ...]:
    return tuple(
        (name, value)
        for name, value in parse_qsl(query_of(url))
        if name.lower() in _ROUTING_PARAMETERS and _SIGN_IN.search(value)
    )
