"""Convert a clone of a public benchmark to the folder that training and the benchmarks read.

That folder has each page as html/ID.html.gz, in UTF-8, and a line for each in a file of the truth.
"""

import argparse
import gzip
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import turbohtml

from occam_crawler.page.encoding import as_utf8
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse

Annotated = Iterator[tuple[dict[str, Any], bytes]]
"""Each page's line of the truth, and its HTML."""


class Benchmark(NamedTuple):
    folder: str
    """Within its repository."""
    read: Callable[[Path], Annotated]
    truth_file: str


def _wcxb(folder: Path) -> Annotated:
    for file in sorted((folder / "ground-truth").glob("*.json")):
        said = json.loads(file.read_bytes())
        truth = said["ground_truth"]
        row = {
            "id": file.stem,
            "url": said.get("url"),
            "type": said["_internal"]["page_type"]["primary"],
            **{key: truth.get(key) for key in ("title", "author", "publish_date", "main_content")},
        }
        yield row, gzip.decompress((folder / f"html/{file.stem}.html.gz").read_bytes())


def _news(folder: Path) -> Annotated:
    """A page and its text have one name, DATE_HOST_HASH. Some pages have no text."""
    texts = sorted((folder / "reference").iterdir())
    for number, file in enumerate(each for each in texts if (folder / "html" / each.name).exists()):
        site = file.name.partition("_")[2].rpartition("_")[0]
        paragraphs = turbohtml.parse(file.read_text("utf-8", "replace")).select("p")
        text = "\n".join(each.text for each in paragraphs)
        body = _in_utf8((folder / "html" / file.name).read_bytes())
        yield {"id": number, "site": site, "main_content": text}, body


def _products(folder: Path) -> Annotated:
    truth = json.loads((folder / "ground-truth.json").read_bytes())
    for number, (name, fields) in enumerate(sorted(truth.items())):
        body = gzip.decompress((folder / f"html/{name}.html.gz").read_bytes())
        yield {"id": number, **fields}, body


def _in_utf8(body: bytes) -> bytes:
    """A page that was saved in UTF-8 may still declare the encoding in which it was served."""
    try:
        body.decode()
    except UnicodeDecodeError:
        return as_utf8(body, Page(RawResponse("http://saved.invalid/", body)).markup.encoding)
    return body


BENCHMARKS = {
    "wcxb": Benchmark("dev", _wcxb, "truth.jsonl.gz"),
    "news": Benchmark("corpora/Corpus_daniel_v2.1", _news, "truth.jsonl.gz"),
    "products": Benchmark("dataset", _products, "truth.jsonl"),
}


def convert(benchmark: Benchmark, clone: Path, out: Path) -> int:
    """Write the folder, and return how many pages it has."""
    (out / "html").mkdir(parents=True, exist_ok=True)
    lines = []
    for row, body in benchmark.read(clone / benchmark.folder):
        (out / f"html/{row['id']}.html.gz").write_bytes(gzip.compress(body))
        lines.append(json.dumps(row) + "\n")
    truth, file = "".join(lines).encode(), out / benchmark.truth_file
    file.write_bytes(gzip.compress(truth) if file.suffix == ".gz" else truth)
    return len(lines)


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.convert", description=__doc__)
    parser.add_argument("benchmark", choices=BENCHMARKS)
    parser.add_argument("clone", type=Path, help="its repository")
    parser.add_argument("out", type=Path, help="the folder to write")
    options = parser.parse_args()
    benchmark = BENCHMARKS[options.benchmark]
    if not (options.clone / benchmark.folder).is_dir():
        parser.error(f"{options.clone} has no {benchmark.folder}/, so it is not that repository")
    try:
        print(f"Pages written to {options.out}: {convert(benchmark, options.clone, options.out)}")
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
