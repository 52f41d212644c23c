"""Converters compared on the files of some Debian packages, by the words that they give back."""

import re
import subprocess
import time
from collections import Counter
from contextlib import suppress
from html import unescape
from io import BytesIO
from statistics import mean
from zipfile import ZipFile

from occam_crawler.access.documents.types import DOCUMENT_TYPES
from occam_crawler.corpus.blocks import without_links

PACKAGES = (
    "debian-history",
    "maint-guide",
    "maint-guide-ru",
    "r-cran-officer",
    "r-cran-openxlsx",
    "r-cran-readxl",
    "forensics-samples-files",
)
PEERS = ("pypdfium2", "pypdf", "pdfminer.six", "mammoth", "python-calamine", "python-pptx")
_TEXT_PARTS = re.compile(r"word/document\.xml|xl/sharedStrings\.xml|ppt/slides/slide\d+\.xml")
_STRUCTURE = re.compile(r"^(#+ |\| ?-+|<h\d|<table)|(?<=>)<(h\d|table)", re.MULTILINE)


def words(text):
    return Counter(re.findall(r"[^\W_]+", text.lower()))


def samples(folder):
    """Yield each file with its true words: a PDF's from its HTML edition, others' from XML."""
    subprocess.run(["apt-get", "download", "-qq", *PACKAGES], cwd=folder, check=True)
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, folder / "x"], check=True)
    subprocess.run(["gunzip", "-r", "-q", folder / "x"], check=False)
    for path in sorted(folder.glob("x/usr/share/doc/**/*.pdf")):
        language, top = path.suffixes[0], folder.joinpath(*path.relative_to(folder).parts[:5])
        html = " ".join(each.read_text() for each in top.rglob(f"*{language}.html"))
        if html and language not in (".ja", ".ko"):  # Their words cannot be told by spaces.
            yield "pdf", path.read_bytes(), words(unescape(re.sub(r"<[^>]*>", " ", html)))
    for name in ("docx", "xlsx", "pptx"):
        for path in sorted(folder.glob(f"x/**/*.{name}")):
            with ZipFile(path) as parts:
                xml = "".join(
                    parts.read(p).decode() for p in parts.namelist() if _TEXT_PARTS.fullmatch(p)
                )
            pieces = re.findall(
                r"<(?:\w:)?t(?: [^>]*)?>([^<]*)|</(?:\w:p|si)>|<\w:(?:br|tab)\b", xml
            )
            if truth := words(unescape("".join(piece or " " for piece in pieces))):
                yield name, path.read_bytes(), truth


def contenders():
    import mammoth
    import pptx
    import pypdf
    import pypdfium2
    from pdfminer.high_level import extract_text
    from python_calamine import CalamineWorkbook

    def sheets(body):
        book = CalamineWorkbook.from_filelike(BytesIO(body))
        rows = (r for n in book.sheet_names for r in book.get_sheet_by_name(n).to_python())
        return " ".join(str(cell) for row in rows for cell in row)

    def shapes(body):
        slides = pptx.Presentation(BytesIO(body)).slides
        return " ".join(text for slide in slides for text in slide.element.xpath("//a:t/text()"))

    def ours(name):
        return lambda body: without_links(DOCUMENT_TYPES[name].convert(body, None).markdown)

    return {
        "pdf": {
            "pdf-inspector": ours("pdf"),
            "pypdfium2": lambda b: " ".join(
                page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(b)
            ),
            "pypdf": lambda b: " ".join(
                p.extract_text() for p in pypdf.PdfReader(BytesIO(b)).pages
            ),
            "pdfminer.six": lambda body: extract_text(BytesIO(body)),
        },
        "docx": {
            "office-oxide": ours("docx"),
            "mammoth": lambda body: mammoth.convert_to_html(BytesIO(body)).value,
        },
        "xlsx": {"office-oxide": ours("xlsx"), "python-calamine": sheets},
        "pptx": {"office-oxide": ours("pptx"), "python-pptx": shapes},
    }


def compare_converters(folder):
    """Yield a line for each type and converter."""
    files = list(samples(folder))
    for name, converters in contenders().items():
        own = [(body, truth) for kind, body, truth in files if kind == name]
        for label, convert in converters.items():
            recalls, structure, started = [], 0, time.process_time()
            for body, truth in own:
                text = ""
                with suppress(Exception):  # Then it gave none of the words.
                    text = convert(body)
                recalls.append((words(text) & truth).total() / truth.total())
                structure += len(_STRUCTURE.findall(text))
            yield (
                f"{len(own)} {name:5}{label:17}recall {mean(recalls):.3f}, {structure} headings "
                f"and tables, {time.process_time() - started:.2f} s"
            )
