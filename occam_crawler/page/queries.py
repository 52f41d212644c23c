"""The words of a question that are worth looking for."""

import re

UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
"""These scripts put no space between words or, in Korean, before a word's endings."""

MAX_TERMS, MAX_CHARS = 48, 2000
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0eff])+")
_ENDING = re.compile(r"(?<=\w{3})(ations?|ing|ed|es|ly|s|e)$")
_COMMON = frozenset(
    """
    a an and any are as at be by can could do does for from have how i if in into is it its me my of
    on or s should so that the their there this to use using was way what when where which who why
    will with would you your
    """.split()  # noqa: SIM905
)


def terms_of(query: str) -> list[tuple[str, ...]]:
    """Return words, and phrases: those in quotation marks, and names such as os.path."""
    return _all_terms(query[:MAX_CHARS])[:MAX_TERMS]


def is_too_long(query: str) -> bool:
    """Say whether `terms_of` leaves out the end of a query."""
    return len(query) > MAX_CHARS or len(_all_terms(query)) > MAX_TERMS


def _all_terms(query: str) -> list[tuple[str, ...]]:
    terms: list[tuple[str, ...]] = []
    for phrase, token in _TERM.findall(query.lower()):
        words = tuple(_WORD.findall(spaced(phrase or token)))
        if not phrase:
            terms += ((word,) for word in _WORD.findall(UNSPACED.sub(" ", token)))
            for run in UNSPACED.findall(token):
                terms += (tuple(run[start : start + 2]) for start in range(len(run) - 1 or 1))
        terms += [words] if words else []
    telling = [term for term in terms if not _COMMON.issuperset(term)]
    return list(dict.fromkeys(telling or terms))


def spaced(text: str) -> str:
    """Make a word of each character in a script without spaces."""
    return text if text.isascii() else UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text)


def stems(text: str) -> str:
    """Return a text's words without their endings, each between two spaces."""
    return f" {' '.join(_ENDING.sub('', word) for word in _WORD.findall(spaced(text.lower())))} "


def stems_of(query: str) -> list[str]:
    """Return what to look for in the `stems` of a short text, such as a link's label."""
    return list(dict.fromkeys(stems(" ".join(term)) for term in terms_of(query)))
