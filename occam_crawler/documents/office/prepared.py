"""A file as it is handed to anydoc, with what a simple reading of it has found."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from occam_crawler.documents.completeness import Part
from occam_crawler.verdict.document_gaps import Extra


class Prepared(NamedTuple):
    body: bytes
    parts: Sequence[Part]
    stand_ins: Mapping[int, str] = {}
    """For `str.translate`, where the file could not hold the right characters."""
    left_out: Collection[Extra] = ()
    boxes: Sequence[str] = ()
    """The paragraphs of the text boxes that anydoc does not read."""
