"""The call to liteparse."""

from collections.abc import Sequence
from typing import Any

from liteparse import LiteParse
from liteparse.types import ParsedPage

MAX_PAGES = 2500


def parse(body: bytes, pages: str, **options: Any) -> Sequence[ParsedPage]:
    parser = LiteParse(
        target_pages=pages,
        max_pages=MAX_PAGES,
        continue_on_page_error=True,
        extract_blocks=True,
        extract_links=False,
        extract_annotations=True,
        extract_form_fields=True,
        keep_headers_footers=True,
        emit_word_boxes=True,
        image_mode="off",
        num_workers=1,
        quiet=True,
        **options,
    )
    return list(parser.parse(body).pages)
