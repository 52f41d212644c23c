"""What a capture keeps of the visible text that is not in its Markdown, for a refresh."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.store.keys import digest

_MAX_CHARS = 2**15
"""A capture is loaded far more often than it is compared, so a longer text is not kept."""


def left_out_hash(analysis: PageAnalysis) -> str | None:
    return digest("\n".join(analysis.left_out)) if analysis.left_out else None


def dump_left_out(texts: Sequence[str]) -> str | None:
    if sum(map(len, texts)) > _MAX_CHARS:
        return None
    return b64encode(zlib.compress(json.dumps(texts).encode(), zlib.Z_BEST_SPEED)).decode()


def load_left_out(dumped: str) -> list[str]:
    texts: list[str] = json.loads(zlib.decompress(b64decode(dumped)))
    return texts
