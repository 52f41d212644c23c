"""The words of a question that are worth looking for, and the spelling in which they match."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise

from occam_crawler.page.words import is_piece, split_words

MAX_TERMS, MAX_CHARS = 48, 2000
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_ENDING = re.compile(r"(?<=\w{3})(ations?|ing|ed|es|ly|s|e)$")
_COMMON = frozenset(
    """
    a an and any are as at be by can could do does for from have how i if in into is it its me my of
    on or s should so that the their there this to use using was way what when where which who why
    will with would you your
    """.split()  # noqa: SIM905
)
_OPTIONAL = re.compile(
    r"(?!(?<=и)\u0306)[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff"  # Accents, but й is a letter
    r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew's points and cantillation
    r"\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u08ca-\u08ff"  # Arabic's vowels and hamza
    r"\u0640\u0711\u0730-\u074a"  # The tatweel, which stretches a word, and Syriac's vowels
    r"\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc\u0951-\u0954"  # The nukta, and Vedic accents
    r"\xad\u034f\u061c\u180b-\u180f\u200d-\u200f\u202a-\u202e\u2060\u2066-\u2069"  # Invisible
    r"\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
)
"""What one writer puts in a word and another leaves out. Indic and Thai vowels are not optional."""
_SAME_LETTERS = {
    **dict(zip("ıłøħ", "iloh", strict=True)),
    # Alef wasla, the Persian yeh and kaf, alef maksura, teh marbuta and the Persian ae.
    **dict(
        zip(
            "\u0671\u06cc\u06a9\u0649\u0629\u06d5",
            "\u0627\u064a\u0643\u064a\u0647\u0647",
            strict=True,
        )
    ),
    "\u0901": "\u0902",  # Hindi's two signs for a nasal vowel
    # Malayalam's final consonants, which older text spells with a virama.
    **{final: f"{full}\u0d4d" for final, full in zip("ൺൻർൽൾൿ", "ണനരലളക", strict=True)},
}
_VARIANT = re.compile(rf"[{''.join(_SAME_LETTERS)}]|(?![0-9])\d")
_SIGN = re.compile("[™℠¹²³⁰⁴-⁹]")
"""Decomposed, a trademark or a footnote's number would become the end of its word."""
_NON_JOINER = "\u200c"
_WITH_AN_ARTICLE = re.compile(
    "(?:[\u0648\u0641]?(?:[\u0628\u0643]?\u0627\u0644|\u0644\u0644))(.{3,})"
)
"""An Arabic word after "the", "and the", "with the" or "for the", which are joined to it."""
_MARKED_ALEF = re.compile("[\u0622\u0623\u0625]")
"""With a hamza or a madda. The article has neither, so "ألوان" is not "the وان"."""
_ALEF, _OTHER_ALEF, _LAM = "\u0627", "\u0672", "\u0644"

Term = tuple[str, ...]


def terms_of(query: str) -> list[Term]:
    """Return words, and phrases: those in quotation marks, and names such as os.path."""
    return _all_terms(query[:MAX_CHARS])[:MAX_TERMS]


def is_too_long(query: str) -> bool:
    """Say whether `terms_of` leaves out the end of a query."""
    return len(query) > MAX_CHARS or len(_all_terms(query)) > MAX_TERMS


def searchable(text: str) -> str:
    """Return a text as an index needs it to match `terms_of`."""
    if text.isascii():
        return text  # The index cuts it in the same way.
    return " ".join(_every_word(text))


def keyboard_variants(query: str) -> list[Term]:
    """Return the terms that a query in ASCII may also mean, as "duong" may mean "đường".

    Đ is a letter of its own, so a query that has any accent is taken to tell it from D.
    """
    if not query.isascii():
        return []
    return [
        tuple(word.replace("d", "đ") for word in term)
        for term in terms_of(query)
        if "d" in "".join(term)
    ]


def spelling_fit(query: str, text: str) -> float:
    """Return what to multiply a text's score by, for having a query's words with other marks.

    For "bán", a text with only "bạn" gets 0 and so comes last. A longer query takes off at most
    half, since a text with all its words is a better answer than one with a single exact word.
    """
    if query.isascii() and text.isascii():
        return 1
    asked = set(_words_as_spelt(query[:MAX_CHARS]))
    exact = asked.intersection(_words_as_spelt(text))
    plain = {word.replace("đ", "d") for word in _every_word(text)}
    inexact = [word for word in asked - exact if _plainly_spelt(word).replace("đ", "d") in plain]
    if not (exact or inexact):  # It matches by an English stem, or without an Arabic article.
        return 1 if query.isascii() else 0
    if len(asked) == 1:
        return len(exact)
    return 1 - len(inexact) / (len(exact) + len(inexact)) / 2


def _words_as_spelt(text: str) -> list[str]:
    return split_words(_composed(text).casefold())


def stems(text: str) -> str:
    """Return a text's words without their endings, each between two spaces."""
    return _stemmed(_every_word(text))


def stems_of(query: str) -> list[str]:
    """Return what to look for in the `stems` of a short text, such as a link's label."""
    return list(dict.fromkeys(map(_stemmed, terms_of(query))))


def _stemmed(words: Sequence[str]) -> str:
    joined = " ".join(_ENDING.sub("", word) for word in words)
    return f" {joined} ".replace("đ", "d")  # As a URL's path spells it.


def _all_terms(query: str) -> list[Term]:
    terms: list[Term] = []
    for phrase, token in _TERM.findall(_composed(query)):
        words = split_words(_plainly_spelt(phrase or token))
        if token:
            terms += _parts_of(words)
        if words:
            terms.append(tuple(words))
        if len((phrase or token).split()) == 1:
            terms += ((word,) for word in _other_forms(phrase or token, words))
    telling = [term for term in terms if not _COMMON.issuperset(term)]
    return list(dict.fromkeys(telling or terms))


def _parts_of(words: list[str]) -> list[Term]:
    """Return each word alone and, in a script without spaces, each two neighbouring letters."""
    parts: list[Term] = []
    for are_pieces, group in groupby(words, is_piece):
        run = list(group)
        parts += pairwise(run) if are_pieces and len(run) > 1 else ((word,) for word in run)
    return parts


def _every_word(text: str) -> list[str]:
    if text.isascii():
        return split_words(text)
    words = split_words(_plainly_spelt(text))
    return words + _other_forms(text, words)


def _other_forms(text: str, words: list[str]) -> list[str]:
    """Return the Arabic words without their articles, and the Persian ones written solid.

    Persian has a zero-width non-joiner before a word's ending, or a space, or neither.
    """
    forms = _without_articles(text) if _LAM in "".join(words) else []
    if _NON_JOINER in text:
        known = set(words)
        solid = split_words(_plainly_spelt(text.replace(_NON_JOINER, "")))
        forms += (word for word in solid if word not in known)
    return forms


def _without_articles(text: str) -> list[str]:
    # A marked alef becomes a letter that `_plainly_spelt` leaves alone.
    words = split_words(_plainly_spelt(_MARKED_ALEF.sub(_OTHER_ALEF, _composed(text))))
    matches = map(_WITH_AN_ARTICLE.fullmatch, words)
    return [found[1].replace(_OTHER_ALEF, _ALEF) for found in matches if found]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFKC", _SIGN.sub(" ", text))


def _plainly_spelt(text: str) -> str:
    """Return one spelling for all the ways to write a word: "Café" is "cafe", "كِتَاب" is "كتاب"."""
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", _SIGN.sub(" ", text)).casefold())
    return unicodedata.normalize("NFC", _VARIANT.sub(_usual_letter, bare))


def _usual_letter(variant: re.Match[str]) -> str:
    return _SAME_LETTERS.get(variant[0]) or str(int(variant[0]))
