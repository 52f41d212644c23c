"""What a word is, and counting and comparing text in any script.

A trained model's vocabulary fixes how its input is cut, so `verdict.meaning` cuts its own.
"""

import re
import unicodedata
from functools import cache
from itertools import filterfalse, groupby

# Scripts written without spaces, each with the usual number of characters in a word.
_UNSPACED_SCRIPTS = {
    r"\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f\ua000-\ua48f": 1.7,  # Han, Yi
    r"\u3040-\u30ff\uff66-\uff9f": 3.0,  # Hiragana, Katakana
    # Thai, Lao, Tibetan, Burmese, Khmer, the Tai scripts, Balinese, Javanese
    r"\u0e00-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\uaa60-\uaadf\u1b00-\u1b7f"
    r"\ua980-\ua9ff": 4.5,
}
_UNSPACED_RUNS = {re.compile(f"[{script}]+"): size for script, size in _UNSPACED_SCRIPTS.items()}
_ANY_UNSPACED = re.compile(f"[{''.join(_UNSPACED_SCRIPTS)}]")
_PIECEMEAL = "".join(_UNSPACED_SCRIPTS) + r"\uac00-\ud7af"
"""With Hangul, which has no space before a word's endings."""
_A_PIECE = re.compile(f"[{_PIECEMEAL}]")
_BLOCKS_WITH_MARKS = (
    range(0x300, 0x3100),
    range(0xA600, 0xAC00),
    range(0xFB00, 0xFC00),
    range(0x10A00, 0x12000),
    range(0x1E000, 0x1F000),
)
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_NUMBER = r"\d+(?:[.,]\d+)*"
_LETTER = re.compile(r"[^\W_]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ASCII = bytes(range(128))
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_INK_OR_SPACE = bytes(ord(" ") if byte <= ord(" ") else ord("x") for byte in range(256))
_SHORT = 400


def split_words(text: str) -> list[str]:
    """Return a text's words in lower case. A word is a run of letters, digits and their marks.

    Only a dictionary could find the words of a script without spaces. There, each letter with its
    marks stands for one, so "iPhone手机" gives "iphone", "手" and "机".
    """
    return (_ASCII_WORD if text.isascii() else _word()).findall(text.lower())


def is_piece(word: str) -> bool:
    """Say whether one of `split_words` is a single letter of a script without spaces."""
    return _A_PIECE.match(word) is not None


def letter_runs_and_numbers(text: str) -> list[str]:
    """Cut a text where its numbers matter: "v2.50 手机" gives "v", "2.50" and "手机"."""
    return _letter_run_or_number().findall(text)


@cache
def _word() -> re.Pattern[str]:
    letter, mark = rf"[^\W_{_PIECEMEAL}]", _mark()
    return re.compile(rf"{letter}++(?:{mark}++{letter}*+)*+|[^\W_]{mark}*+")


@cache
def _letter_run_or_number() -> re.Pattern[str]:
    letter = r"[^\W\d_]"
    return re.compile(rf"{_NUMBER}|{letter}++(?:{_mark()}++{letter}*+)*+")


@cache
def _mark() -> str:
    """Return a pattern for an accent or a vowel sign, which `re` counts as no part of a word."""
    spans = []
    for block in _BLOCKS_WITH_MARKS:
        for is_mark, run in groupby(map(chr, block), _is_mark):
            if is_mark:
                marks = list(run)
                spans.append(f"{marks[0]}-{marks[-1]}")
    return f"[{''.join(spans)}]"


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def count_words(text: str) -> int:
    """Estimate the words in a text. In a short one, lone punctuation does not count."""
    words = 0.0
    if not text.isascii() and _ANY_UNSPACED.search(_without_ascii(text)):
        for script, length in _UNSPACED_RUNS.items():
            words += sum(max(1.0, len(run) / length) for run in script.findall(text))
            text = script.sub(" ", text)
    # Counting the starts of words is ten times as fast as splitting them off.
    if not words and (starts := _ink(f" {text}").count(b" x")) >= _SHORT:
        return starts
    tokens = text.split()
    lone_marks = filterfalse(_LETTER.search, filterfalse(str.isalnum, tokens))
    return round(words) + len(tokens) - len(list(lone_marks))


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
