"""Records from a page that was fetched by any means."""

import os
from collections.abc import Mapping
from typing import Any

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.analysis.judge_page import response_from
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.config.schemas import load_schema


def extract(
    body: bytes | str,
    url: str,
    schema: str | os.PathLike[str] | Mapping[str, Any],
    *,
    status: int = 200,
    headers: Mapping[Any, Any] | None = None,
) -> list[dict[str, Any]]:
    """Return the records of a page or a JSON response. A wall or an error has none.

    `schema` is "product", "article", "job", a schema file's path, or what such a file holds. The
    rest is as for `judge_page`. Raise BadInput for an argument that cannot be used.
    """
    wanted, response = load_schema(schema), response_from(body, url, status, headers)
    documents = ("json",) if response.is_json else ()
    options = AnalysisOptions(documents=documents, extras=WantedExtras((wanted,)))
    analysis = analyse(response, options)
    return analysis.extras.records.get(wanted, [])
