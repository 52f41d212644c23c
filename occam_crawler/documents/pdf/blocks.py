"""Making a block of text from words, as liteparse would give it."""

import re
from collections.abc import Sequence

from liteparse.types import LayoutBlock

from occam_crawler.documents.markup import escaped
from occam_crawler.documents.pdf.geometry import Line, box_around, text_of

_BROKEN_WORD = re.compile(r"(?<=[^\W\d])-\n(?=([^\W\d]))")
_LEFT_TO_LAYOUT = re.compile(r"\\([<\[\]])")


def as_block(lines: Sequence[Line], kind: str = "paragraph") -> LayoutBlock:
    text = "\n".join(map(text_of, lines))
    text = _BROKEN_WORD.sub(lambda found: "" if found[1].islower() else "-", text)
    if kind != "heading":
        text = _LEFT_TO_LAYOUT.sub(r"\1", escaped(text))
    return LayoutBlock(kind, text, bbox=box_around([word for line in lines for word in line]))
