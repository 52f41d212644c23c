"""Records from a page that was fetched by any means."""

import os
from collections.abc import Mapping
from typing import Any

from occam_crawler.access.classifier import Hints
from occam_crawler.access.judging import Detail, analyse, page_from
from occam_crawler.access.records.extracting import records_of
from occam_crawler.config.schemas import load_schema


def extract(
    body: bytes | str,
    url: str,
    schema: str | os.PathLike[str] | Mapping[str, Any],
    *,
    status: int = 200,
    headers: Mapping[Any, Any] | None = None,
) -> list[dict[str, Any]]:
    """Return a page's records. A wall or an error has none.

    `schema` is "product", "article", "job", a schema file's path, or what such a file holds. The
    rest is as for `judge_page`. Raise BadInput for an argument that cannot be used.
    """
    wanted, page = load_schema(schema), page_from(body, url, status, headers)
    analysis = analyse(page, Hints(), Detail.CONTENT)
    return records_of(page, wanted, analysis) if analysis.outcome.has_links_to_follow else []
