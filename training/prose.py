"""Honest prose for the meaning networks to learn from: most of the web is no wall."""

import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from training.saving import SEED
from training.wcxb import Sample

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=\w)|(?<=。)")
_WALLS_WORDS = re.compile(
    r"(?i)\b(access|block|den[iy]|forbid|error|robot|bots?\b|captcha|verif|log ?in|sign ?in"
    r"|password|subscri|unavailable|not (found|available)|maintenance|domain|restrict|cookie"
    r"|browser|sorry|member|premium|unlock)"
)
_EACH = 15_000


def honest_lines(samples: Sequence[Sample], handbook: Path) -> list[str]:
    """Return WCXB's labels and lines, above all those in walls' words, and the handbook's."""
    chance = random.Random(SEED)

    def some(lines: Iterable[str], count: int) -> list[str]:
        distinct = sorted({" ".join(line.split()) for line in lines} - {""})
        return chance.sample(distinct, min(len(distinct), count))

    lines = [line for each in samples for line in each.text.splitlines()]
    sentences = (each for line in lines for each in _SENTENCE_END.split(line))
    # Its untranslated paragraphs are in English in every edition, and so count only once.
    editions = sorted(handbook.glob("*/*.html"))
    paragraphs = (
        text
        for path in chance.sample(editions, len(editions) // 3)
        for text in Page(RawResponse("http://a.invalid/", path.read_bytes())).content.texts(
            ".para, .title"
        )
    )
    labels = (text for each in samples for text in each.page().content.texts("a, button"))
    return [
        *some(
            (each for each in labels if len(each) < 40 and not _WALLS_WORDS.search(each)),
            _EACH // 3,
        ),
        *some(lines, _EACH),
        *some((each for each in sentences if len(each) > 50 and _WALLS_WORDS.search(each)), _EACH),
        *some((each for text in paragraphs for each in _SENTENCE_END.split(text)), 2 * _EACH),
    ]
