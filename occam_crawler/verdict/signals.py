"""A signal that a page is a wall, and the sizes of page against which signals are weighed."""

from dataclasses import dataclass

from occam_crawler.verdict.markers import Wall

# Words.
NEAR_EMPTY, TINY, SHORT, MEDIUM, LONG, VERY_LONG = 15, 40, 130, 250, 600, 1500
# Points. A weak signal is a word that real pages use too; a signature is found on walls alone.
WEAK, STRONG, SIGNATURE = 2, 3, 4

QUOTATIONS = "blockquote, q, ins, del, samp, [class~=diff], [class*=diff-]"

DEAD_END_LINKS = 8
"""A wall stands apart from its site, and has no more links than this."""


@dataclass(frozen=True)
class Signal:
    wall: Wall
    points: int
    text: str
    is_addressed: bool = False
    """It is a sentence to the visitor."""
    structural: bool = False
    """It is machinery, and not wording."""
    vendor: str | None = None
    is_users: bool = False
    """It is one of the user's own phrases."""
