"""A user's rules for whole URLs: `allow`, `deny` and `drop_parameters`."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote, unquote_plus


def check_expression(pattern: str) -> str:
    """Return the pattern. Raise ValueError unless it is a regular expression."""
    if re.search(r"[\x00-\x1f\xa0]", pattern):
        raise ValueError(
            f"{pattern!r} has a control character or a no-break space; in YAML, put a regular "
            "expression in single quotes"
        )
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern.strip()


def check_parameter(name: str) -> str:
    """Return a parameter's name. Raise ValueError for what is more than a name."""
    if not re.fullmatch(r"[^\s=&?#]+", name := name.strip().lstrip("?&").removesuffix("=")):
        raise ValueError(f"{name!r} is not a parameter's name; give it as in `sort` or `filter_*`")
    return name


@dataclass(frozen=True)
class UrlRules:
    """As in Scrapy's LinkExtractor, an expression may match anywhere in a URL, and deny wins."""

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    drop_parameters: tuple[str, ...] = ()

    def allows(self, url: str) -> bool:
        return not self.allow or _matches(self.allow, url)

    def denies(self, url: str) -> bool:
        return _matches(self.deny, url)

    def without_dropped_parameters(self, url: str) -> str:
        address, mark, route = url.partition("#")
        base, _, query = address.partition("?")
        kept = [pair for pair in query.split("&") if not self._drops(pair.partition("=")[0])]
        return f"{base}?{'&'.join(kept)}".removesuffix("?") + mark + route

    def _drops(self, name: str) -> bool:
        name = unquote_plus(name)
        return any(fnmatchcase(name, each.replace("[", "[[]")) for each in self.drop_parameters)


def _matches(patterns: tuple[str, ...], url: str) -> bool:
    return any(re.search(each, url) or re.search(each, unquote(url)) for each in patterns)
