"""Mending and reading OpenDocument files and EPUB books."""

import re
from functools import partial

from occam_crawler.documents.completeness import Part
from occam_crawler.documents.conversion import NoText
from occam_crawler.documents.office.archive import (
    DAMAGE,
    Archive,
    Node,
    attribute,
    beside,
    drop,
    local,
)
from occam_crawler.documents.office.extras import embedded, odf_extras
from occam_crawler.documents.office.form_fields import mend_open_fields
from occam_crawler.documents.office.prepared import Prepared
from occam_crawler.documents.office.typefaces import LEVEL, LOWERED, RAISED, as_shown
from occam_crawler.markdown.fragments import plain_paragraphs
from occam_crawler.verdict.document_gaps import Extra
from occam_crawler.verdict.reasons import Reason

_NOT_SHOWN = (
    "tracked-changes",
    "index-title-template",
    "notes",
    "desc",
    "title",
    "covered-table-cell",
)
_SPACES = ("s", "tab", "line-break", "note", "frame")
_SCRIPT = re.compile(rb"(<su([pb])\b[^<>/]*>)([^<>]{1,40})(?=</su[pb]>)")


def prepare_odf(archive: Archive) -> Prepared:
    if archive.find("META-INF/manifest.xml", "encryption-data"):
        raise NoText(Reason.LOCKED, "it has a password")
    left_out: set[Extra] = set()
    tree = archive.mend("content.xml", partial(_mend, archive, left_out))
    if tree is None:
        return Prepared(archive.mended(), [Part("the text", None)])
    for node in list(tree.iter(*(f"{{*}}{name}" for name in _NOT_SHOWN))):
        drop(node)
    sheets = tree.iterfind("{*}body/{*}spreadsheet/{*}table")
    slides = enumerate(tree.iterfind("{*}body/{*}presentation/{*}page"), 1)
    named = [(f"sheet {attribute(sheet, 'name')}", sheet) for sheet in sheets]
    named += [(f"slide {number}", slide) for number, slide in slides]
    parts = [
        Part(name, [_text(each) for each in node.iter("{*}p", "{*}h")])
        for name, node in named or [("the text", tree)]
    ]
    return Prepared(archive.mended(), parts, left_out=left_out)


def prepare_epub(archive: Archive) -> Prepared:
    package, parts = package_of(archive), []
    files = {item.get("id"): item.get("href", "") for item in archive.find(package, "item")}
    locked = {n.get("URI") for n in archive.find("META-INF/encryption.xml", "CipherReference")}
    for number, entry in enumerate(archive.find(package, "itemref"), 1):
        if (name := beside(package, files.get(entry.get("idref"), ""))) in locked:
            raise NoText(Reason.LOCKED, "it has DRM")
        try:
            archive.replace(name, _SCRIPT.sub(_marked, archive.read(name)))
        except DAMAGE:
            parts.append(Part(f"chapter {number}", None))
            continue
        texts = plain_paragraphs(archive.read(name).decode(errors="replace"))
        parts.append(Part(f"chapter {number}", texts if entry.get("linear") != "no" else ()))
    return Prepared(archive.mended(), parts)


def package_of(book: Archive) -> str:
    """Return the name of the part that describes an EPUB book."""
    roots = book.find("META-INF/container.xml", "rootfile")
    return str(roots[0].get("full-path", "")) if roots else ""


def _marked(script: re.Match[bytes]) -> bytes:
    mark = RAISED if script[2] == b"p" else LOWERED
    return b"%b&#%d;%b&#%d;" % (script[1], ord(mark), script[3], ord(LEVEL))


def _mend(archive: Archive, left_out: set[Extra], tree: Node) -> None:
    _add_chart_tables(archive, tree)
    left_out.update(odf_extras(archive, tree))
    for comment in list(tree.iter("{*}annotation")):  # anydoc would run it into its sentence.
        drop(comment)
    mend_open_fields(tree)
    styles = {
        attribute(style, "name"): style.find("{*}text-properties")
        for style in (*archive.find("styles.xml", "style"), *tree.iter("{*}style"))
    }
    for span in list(tree.iter("{*}span")):
        own = styles.get(attribute(span, "style-name"))
        if attribute(own, "display") == "none":
            left_out.add(Extra.HIDDEN_TEXT)
            drop(span)
        elif own is not None and span.text:
            position = attribute(own, "text-position") or "0"
            raised_by = -1 if position.startswith(("sub", "-")) else int(position[0] != "0")
            font = (attribute(own, "font-name") or "").rstrip("0123456789")
            span.text = as_shown(span.text, attribute(own, "font-family") or font, raised_by)


def _add_chart_tables(archive: Archive, tree: Node) -> None:
    """Put the figures of each chart on a slide in its place."""
    for chart in tree.findall("{*}body/{*}presentation//{*}frame/{*}object"):
        for table in embedded(archive, chart, "chart/{*}table"):
            for note in list(table.iter("{*}g")):  # The range that a cell was taken from.
                drop(note)
            chart.getparent()[:] = [table]


def _text(node: Node) -> str:
    """Return a paragraph's own text, without that of the notes and frames in it."""
    inner = ((" " if local(c) in _SPACES else _text(c)) + (c.tail or "") for c in node)
    return f"{node.text or ''}{''.join(inner)}"
