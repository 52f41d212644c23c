"""Fingerprints of our own code, which tell when a stored result has to be made again.

No version number has to be bumped, and a change to a comment or a docstring changes none.
"""

import re
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from importlib.resources.abc import Traversable

from occam_crawler.verdict.reasons import Reason

_OF_URLS = ("urls/calendars.py", "urls/hosts.py", "urls/login.py", "urls/parsing.py")
_OF_A_PAGE = ("page", *_OF_URLS, "masking.py", "credentials.py")
EXTRACTOR = (*_OF_A_PAGE, "analysis", "documents", "markdown", "models", "verdict")
DECIDES_NOTHING = frozenset(
    {
        "analysis/fingerprint.py",
        "analysis/judge_page.py",
        "analysis/layouts.py",
        "markdown/comparison.py",
        "markdown/plain_html.py",
        "page/action_links.py",
        "page/embedded_data.py",
        "page/layouts.py",
        "page/link_scores.py",
        "page/queries.py",
        "page/shown.py",
        "verdict/reasons.py",
    }
)
"""The files of those packages that have no part in a verdict, the Markdown or a record."""

_LONG_STRING = r'"""(?:[^"\\]++|\\.|"(?!""))*+"""'
_PYTHON = re.compile(
    # A docstring has its lines to itself, and is no item between brackets.
    rf"(?<![(\[{{,])\n *{_LONG_STRING}(?=\n)(?!\s*[)\]}},])"
    rf"""|({_LONG_STRING}|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')"""
    r"|#[^\n]*",
    re.DOTALL,
)
"""A docstring, any other string in its group, or a comment. `ast` takes ten times as long."""
_YAML_COMMENT = re.compile(r"^ *#.*", re.MULTILINE)


@cache
def extractor_fingerprint() -> str:
    """Return a hash of what decides a verdict or the Markdown."""
    # Of reasons.py, which is mostly advice, only the outcome that each reason has is a verdict's.
    outcomes = repr([(reason.value, reason.outcome.value) for reason in Reason])
    code = fingerprint_of(*EXTRACTOR, without=DECIDES_NOTHING)
    return blake2b(f"{code}{outcomes}".encode(), digest_size=8).hexdigest()


def records_fingerprint() -> str:
    """Return a hash of what decides a page's records, beside its Markdown."""
    return fingerprint_of(*_OF_A_PAGE, "records", without=DECIDES_NOTHING)


@cache
def fingerprint_of(*paths: str, without: frozenset[str] = frozenset()) -> str:
    """Return a hash of the code and the data in some of the project's packages and modules."""
    digest = blake2b(digest_size=8)
    for path in paths:
        for name, file in _files_at(files("occam_crawler").joinpath(*path.split("/")), path):
            if name not in without:
                digest.update(_what_counts(file))
    return digest.hexdigest()


def without_comments(source: str) -> str:
    """Return Python source without its comments, docstrings and empty lines."""
    return _without_empty_lines(_PYTHON.sub(r"\1", f"\n{source}"))


def _files_at(place: Traversable, path: str) -> Iterator[tuple[str, Traversable]]:
    if place.is_dir():
        for child in sorted(place.iterdir(), key=lambda child: child.name):
            yield from _files_at(child, f"{path}/{child.name}")
    elif path.endswith((".py", ".yaml", ".npz")):
        yield path, place


def _what_counts(file: Traversable) -> bytes:
    if file.name.endswith(".py"):
        return without_comments(file.read_text("utf-8")).encode()
    if file.name.endswith(".yaml"):
        return _without_empty_lines(_YAML_COMMENT.sub("", file.read_text("utf-8"))).encode()
    return file.read_bytes()


def _without_empty_lines(text: str) -> str:
    return "\n".join(filter(None, map(str.rstrip, text.split("\n"))))
