"""Converters compared: on PDF tables, on scans, and on office files against LibreOffice.

Every second file, by name, was set aside before any tuning.
"""

import csv
import gc
import os
import re
import subprocess
import time
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from html import unescape
from io import BytesIO
from pathlib import Path
from statistics import mean

import anydoc
import pypdfium2
from liteparse import LiteParse
from markdown_it import MarkdownIt

from occam_crawler.documents.completeness import words_in
from occam_crawler.documents.conversion import DocumentFile, NoText
from occam_crawler.documents.ocr import find_ocr
from occam_crawler.documents.types import DOCUMENT_TYPES
from tests.benchmarks.pdf_tables import table_score
from tests.support.crawling import ROOT
from tests.support.documents import saved_as

HALVES = ("tuned on", "held out")
MANUALS = {"eng": "en", "rus": "ru", "chi_sim": "zh-cn"}
PACKAGES = [
    *("maint-guide", "maint-guide-ru", "maint-guide-zh-cn", "debian-history"),
    *("r-cran-officer", "r-cran-openxlsx", "r-cran-readxl", "forensics-samples-files"),
    *("libspreadsheet-parseexcel-perl", "r-cran-gdata", "r-cran-rio", "python-odf-doc"),
]
# What LibreOffice saves each family as, to be read as the truth, and its other formats.
_SHOWN_AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
FAMILIES = {
    ("docx", "doc", "odt", "rtf"): "html",
    ("xlsx", "xls", "ods"): _SHOWN_AS_CSV,
    ("pptx", "ppt", "odp"): "pdf",
}
_FOLDER = ROOT / ".venv/documents"
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_PAGES_OF_A_SCAN = range(12, 32, 2)


def ours(name, body, ocr=None):
    return DOCUMENT_TYPES[name].convert(DocumentFile(body, None, "http://files.invalid/", ocr))


def f1(found, truth):
    found, truth = Counter(found), Counter(truth)
    return 2 * (found & truth).total() / (found.total() + truth.total() or 1)


def shown(html):
    html = re.sub(
        r"(?s)<(style|title)\b.*?</\1>|</?(?:a|b|i|u|em|strong|span|font|su[bp])\b[^>]*>", "", html
    )
    return unescape(re.sub(r"<[^>]*>", " ", html))


@cache
def debian_files():
    if not (_FOLDER / "x").is_dir():
        _FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", *PACKAGES], cwd=_FOLDER, check=True)
        for package in _FOLDER.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, _FOLDER / "x"], check=True)
        subprocess.run(["gunzip", "-r", "-q", _FOLDER / "x"], check=False)
    return sorted(path for path in (_FOLDER / "x").rglob("*") if path.is_file())


def pdf_tables():
    """Tables in the PDFs of the ICDAR 2013 competition"""
    import pdf_inspector

    if "TABLES" not in os.environ:
        print("  skipped: set TABLES")
        return

    def by_inspector(body):  # As version 0.1.0 called it: first for the count of pages.
        pdf_inspector.classify_pdf_bytes(body)
        return pdf_inspector.process_pdf_bytes(body).markdown or ""

    os.environ["RAYON_NUM_THREADS"] = "1"  # These two are as in an analysis worker.
    gc.set_threshold(50_000)
    liteparse = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
    files = sorted(Path(os.environ["TABLES"]).glob("*.pdf"))
    manuals = [path for path in debian_files() if path.suffix == ".pdf"]
    for name, convert in {
        "occam_crawler": lambda body: ours("pdf", body).markdown,
        "liteparse alone": lambda body: liteparse.parse(body).text,
        "pdf-inspector": by_inspector,
    }.items():
        convert(files[0].read_bytes())
        times = [time.process_time()]
        pairs = [(convert(p.read_bytes()), p.with_name(f"{p.stem}-str.xml")) for p in files]
        times.append(time.process_time())
        for path in manuals:
            with suppress(Exception):
                convert(path.read_bytes())
        scores = (f"{half} {table_score(pairs[n::2])[2]:.3f}" for n, half in enumerate(HALVES))
        print(
            f"  {name:16}F1 {', '.join(scores)}; CPU {times[1] - times[0]:.2f} s, and "
            f"{time.process_time() - times[1]:.2f} s for {len(manuals)} other PDFs"
        )


def scans():
    """Ten pages of a manual in each script, as pictures at 300 dpi, against their text layer"""
    for language, code in MANUALS.items():
        manual = pypdfium2.PdfDocument(
            next(p for p in debian_files() if p.name == f"maint-guide.{code}.pdf")
        )
        scores, seconds = [], 0
        for page in (manual[number] for number in _PAGES_OF_A_SCAN):
            picture = page.render(300 / 72, grayscale=True).to_pil()
            picture.save(scan := BytesIO(), "PDF", resolution=300, quality=90)
            ocr, started = find_ocr(list(dict.fromkeys([language, "eng"])), 60), time.process_time()
            text = shown(_PARSER.render(ours("pdf", scan.getvalue(), ocr).markdown))
            seconds += time.process_time() - started
            truth = page.get_textpage().get_text_range().replace("\ufffe", "")
            scores.append(f1(words_in(text), words_in(truth)))
        print(f"  {language:8}word F1 {mean(scores):.3f}, {seconds / len(scores):.1f} s a page")


def office_files():
    """Word F1 against LibreOffice. A sheet is scored by whole cells, as they are shown."""
    import office_oxide

    contenders = {
        "occam_crawler": lambda name, body: ours(name, body).markdown,
        "anydoc alone": lambda name, body: anydoc.to_markdown_bytes(body),
        "office-oxide": lambda n, body: office_oxide.Document.from_bytes(body, n).to_markdown(),
    }
    scores, partial = defaultdict(list), Counter()
    for half, name, path, truth, is_sheet in _office_samples():
        for label, convert in contenders.items():
            html = ""
            with suppress(Exception):  # Then it gave none of the words.
                html = _PARSER.render(convert(name, path.read_bytes()))
            cells = (
                shown(cell)
                for cell in re.findall(r"(?s)<(?:t[dh]|p)\b[^>]*>(.*?)</(?:t[dh]|p)>", html)
            )
            found = _cells(cells) if is_sheet else words_in(shown(html))
            scores[half, name, label].append(f1(found, truth))
        with suppress(NoText):
            partial[half, name] += bool(ours(name, path.read_bytes()).missing)
    for half, name in sorted(partial):
        each = (f"{label} {mean(scores[half, name, label]):.3f}" for label in contenders)
        count = len(scores[half, name, "occam_crawler"])
        print(f"  {half} {count:3} {name:5}{', '.join(each)}; {partial[half, name]} partial")


def _cells(texts):
    return list(filter(None, ("".join(text.split()) for text in texts)))


def _office_samples():
    """Yield each file as it came and as LibreOffice saves it in its family's other formats."""
    for names, truth_format in FAMILIES.items():
        own = {path.stem: path for path in debian_files() if path.suffix[1:] in names}
        paths = [own[stem] for stem in sorted(own)]
        for name in (*names, truth_format):
            folder = _FOLDER / "saved" / name.partition(":")[0]
            others = [path for path in paths if path.suffix != f".{name}"]
            if others and not folder.is_dir():
                saved_as(name, others, folder)
        for number, path in enumerate(paths):
            if truth := _truth(folder, path.stem):
                for name in names:
                    other = _FOLDER / "saved" / name / f"{path.stem}.{name}"
                    if (file := path if path.suffix == f".{name}" else other).exists():
                        yield HALVES[number % 2], name, file, truth, folder.name == "csv"


def _truth(folder, stem):
    if folder.name == "csv":
        sheets = (path.read_text().splitlines(True) for path in folder.glob(f"{stem}-*.csv"))
        return _cells(cell for sheet in sheets for row in csv.reader(sheet) for cell in row)
    if not (path := folder / f"{stem}.{folder.name}").exists():
        return []
    if folder.name == "html":
        return words_in(shown(path.read_text(errors="replace")))
    pages = pypdfium2.PdfDocument(path)
    return words_in(" ".join(page.get_textpage().get_text_range() for page in pages))
