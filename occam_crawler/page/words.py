"""Counting and comparing text in any script."""

import re
import unicodedata

# Scripts written without spaces, each with the usual number of characters in a word.
_UNSPACED = (
    (re.compile(r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]+"), 1.7),  # Han
    (re.compile(r"[\u3040-\u30ff\uff66-\uff9f]+"), 3.0),  # Hiragana, Katakana
    (re.compile(r"[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]+"), 4.5),  # Thai to Khmer
)
_ANY_UNSPACED = re.compile("[" + "".join(script.pattern[1:-2] for script, _ in _UNSPACED) + "]")
_LETTER = re.compile(r"[^\W_]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ASCII = bytes(range(128))
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_INK_OR_SPACE = bytes(ord(" ") if byte <= ord(" ") else ord("x") for byte in range(256))
_SHORT = 400


def count_words(text: str) -> int:
    """Estimate the words in a text. In a short one, lone punctuation does not count."""
    words = 0.0
    if not text.isascii() and _ANY_UNSPACED.search(_without_ascii(text)):
        for script, length in _UNSPACED:
            words += sum(max(1.0, len(run) / length) for run in script.findall(text))
            text = script.sub(" ", text)
    # Counting the starts of words is ten times as fast as splitting them off.
    if not words and (starts := _ink(f" {text}").count(b" x")) >= _SHORT:
        return starts
    return round(words) + sum(
        1 for token in text.split() if token.isalnum() or _LETTER.search(token)
    )


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 page" or "2,400 pages"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def ink_size(text: str) -> int:
    """Return a text's bytes without its white space, which compares fairly across scripts."""
    return _ink(text).count(b"x")


def _without_ascii(text: str) -> str:
    """Remove the ASCII characters, which is far faster than searching past them."""
    return text.encode(errors="replace").translate(None, _ASCII).decode()


def _ink(text: str) -> bytes:
    return text.encode(errors="replace").translate(_INK_OR_SPACE)


def fold(text: str) -> str:
    """Return the spelling in which markers are matched: lower case, plain spaces and quotes."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("İ", "i")
    return " ".join(text.lower().split())


def printable(text: str) -> str:
    """Drop the control characters that a terminal would act on. Tabs and newlines stay."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_CONTROLS).decode()
    return _CONTROLS.sub("", text)
