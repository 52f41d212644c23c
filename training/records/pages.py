"""The real pages that the choosers learn from and are scored on, split by site across all sets."""

import argparse
import gzip
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.records.scraped_page import ScrapedPage
from training.labelled import CRAWLED, labelled_pages
from training.wcxb import fold_of, samples, site_name

_HELD_OUT_ONE_IN = 3
_DECLARED = re.compile(
    rb"""(?is)<script[^>]*ld\+json[^>]*>.*?</script>"""
    rb"""|<(?:meta|link)\b[^>]*(?:\bitemprop\b|["'=](?:og|product|twitter):)[^>]*>"""
    rb"""|\sitem(?:prop|type)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)|\sitemscope\b(?:=["']\w*["'])?"""
)


@dataclass(frozen=True)
class RecordPage:
    source: str
    """`shops`, `products`, `wcxb` or `crawled`."""
    id: str
    url: str
    site: str
    kind: str | None
    """Such as `product`, `product_list`, `job`, `job_list` or WCXB's type. None if unknown."""
    path: Path
    expected: Mapping[str, Any] = field(default_factory=dict)
    """A field that is left out is unknown. Of a tuple, any value is right."""
    has_declared_data: bool = True

    @property
    def is_held_out(self) -> bool:
        """Whether its site is only scored. No model learns from it, and nothing is tuned on it."""
        return fold_of(f"records {self.site}", _HELD_OUT_ONE_IN) == 0

    def without_declared_data(self) -> "RecordPage":
        """Return it without its JSON-LD, microdata and Open Graph tags."""
        return replace(self, has_declared_data=False)

    def body(self) -> bytes:
        body = gzip.decompress(self.path.read_bytes())
        return body if self.has_declared_data else _DECLARED.sub(b"", body)

    def scraped(self) -> ScrapedPage | None:
        """Return it as a schema sees it, or None if it is not real content."""
        response = RawResponse(self.url, self.body(), headers={"content-type": "text/html"})
        analysis = analyse(response, AnalysisOptions())
        return ScrapedPage(Page(response), analysis.metadata) if analysis.outcome.ok else None


def add_folder_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shops", type=Path, required=True, help="the shops and job boards")
    parser.add_argument("--products", type=Path, required=True, help="Zyte's product pages")
    parser.add_argument("--wcxb", type=Path, required=True, help="as training.convert writes it")
    parser.add_argument("--crawled", type=Path, required=True, help="the pages of crawled.tsv")


def all_pages(options: argparse.Namespace) -> list[RecordPage]:
    labelled = [*shops(options.shops), *products(options.products)]
    return [*labelled, *wcxb(options.wcxb), *crawled(options.crawled)]


def shops(folder: Path) -> Iterator[RecordPage]:
    for row in _truth_in(folder):
        path = folder / f"html/{row['id']}.html.gz"
        site = _site_of(row["url"]) or row["site"]
        yield RecordPage("shops", row["id"], row["url"], site, row["kind"], path, row["expected"])


def products(folder: Path) -> Iterator[RecordPage]:
    for row in _truth_in(folder):
        name, url = str(row.pop("id")), row.pop("url")
        if "currency" in row:
            row["currencyRaw"] = row.pop("currency")  # It is labelled as the page shows it.
        path, expected = folder / f"html/{name}.html.gz", {k: tuple(v) for k, v in row.items()}
        yield RecordPage("products", name, url, _site_of(url), "product", path, expected)


def wcxb(folder: Path) -> Iterator[RecordPage]:
    for each in samples(folder):
        yield RecordPage("wcxb", each.path.name, each.url, each.site, each.kind, each.path)


def crawled(folder: Path) -> Iterator[RecordPage]:
    for each in labelled_pages(CRAWLED, [folder]):
        if each.kind is None:
            yield RecordPage(
                "crawled", each.path.name, "http://site.invalid/", each.site, None, each.path
            )


def _truth_in(folder: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, (folder / "truth.jsonl").read_text().splitlines()))


def _site_of(url: str) -> str:
    return site_name(urlsplit(url).hostname or "")
