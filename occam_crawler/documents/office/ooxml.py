"""Mending and reading Word's and PowerPoint's XML."""

from functools import partial

from lxml import etree

from occam_crawler.documents.completeness import Part
from occam_crawler.documents.office.archive import Archive, Node, attribute, drop, local
from occam_crawler.documents.office.extras import docx_extras, pptx_extras, says_something
from occam_crawler.documents.office.form_fields import mend_word_fields
from occam_crawler.documents.office.prepared import Prepared
from occam_crawler.documents.office.typefaces import STRUCK, UNSTRUCK, as_shown
from occam_crawler.verdict.document_gaps import Extra

_POSITIONS = {"superscript": 1, "subscript": -1}
_WORD_PARTS = {"document": "the text", "footnotes": "the footnotes", "endnotes": "the endnotes"}
_NOT_PROSE = ("{*}Fallback", "{*}oMath", "{*}del", "{*}moveFrom", "{*}rt")
_OF_EVERY_SLIDE = ("dt", "ftr", "hdr", "sldNum")
_TITLE = (
    '<sp xmlns="{p}" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><nvSpPr>'
    '<cNvPr id="0" name=""/><cNvSpPr/><nvPr><ph type="title"/></nvPr></nvSpPr>'
    "<txBody><a:p><a:r><a:t>Slide {number}</a:t></a:r></a:p></txBody></sp>"
)


def prepare_docx(archive: Archive) -> Prepared:
    styles = {attribute(s, "styleId"): s for s in archive.find("word/styles.xml", "style")}
    parts, cited = [], set[tuple[str, str | None]]()
    left_out = set(docx_extras(archive))
    for stem, name in _WORD_PARTS.items():
        if f"word/{stem}.xml" not in archive.names:
            continue
        tree = archive.mend(f"word/{stem}.xml", partial(_mend_word, styles, left_out))
        if tree is not None:
            marks = tree.iter("{*}footnoteReference", "{*}endnoteReference")
            cited |= {(local(m).removesuffix("Reference"), attribute(m, "id")) for m in marks}
            for note in list(tree.iter("{*}footnote", "{*}endnote")):
                if (local(note), attribute(note, "id")) not in cited:
                    drop(note)
        parts.append(Part(name, _paragraphs(tree)))
    return Prepared(archive.mended(), parts, left_out=left_out)


def prepare_pptx(archive: Archive) -> Prepared:
    targets, parts = archive.targets("ppt/presentation.xml"), []
    slides = [attribute(each, "id") for each in archive.find("ppt/presentation.xml", "sldId")]
    left_out = set(pptx_extras(archive))
    for number, key in enumerate(filter(None, slides), 1):
        tree = archive.mend(targets.get(key, ""), partial(_mend_slide, number, left_out))
        is_hidden = tree is not None and tree.get("show") in ("0", "false")
        parts.append(Part(f"slide {number}", () if is_hidden else _paragraphs(tree)))
    return Prepared(archive.mended(), parts, left_out=left_out)


def mend_rich_text(string: Node) -> None:
    """Mend the runs within one of Excel's cells. The first may have the cell's own font."""
    for number, run in enumerate(string.iter("{*}r")):
        font, position = (run.find(f"{{*}}rPr/{{*}}{name}") for name in ("rFont", "vertAlign"))
        mark = UNSTRUCK if number else ""
        if (own := run.find("{*}rPr")) is not None:
            mark = STRUCK if is_struck(own) else UNSTRUCK
        for text in run.iter("{*}t"):
            text.text = mark + as_shown(
                text.text or "",
                None if font is None else font.get("val"),
                0 if position is None else _POSITIONS.get(position.get("val"), 0),
            )


def is_struck(font: Node) -> bool:
    return any(each.get("val") not in ("0", "false") for each in font.iterfind("{*}strike"))


def _mend_word(styles: dict[str | None, Node], left_out: set[Extra], tree: Node) -> None:
    mend_word_fields(tree)
    for run in list(tree.iter(f"{tree.tag.partition('}')[0]}}}r")):
        own = _run_properties(run, styles)
        if "vanish" not in own or attribute(own["vanish"], "val") in ("0", "false"):
            _mend_run(run, own)
            continue
        for child in run.iterchildren("{*}t", "{*}sym", "{*}tab", "{*}br"):
            if (child.text or "").strip():
                left_out.add(Extra.HIDDEN_TEXT)
            drop(child)


def _mend_run(run: Node, properties: dict[str, Node]) -> None:
    position = _POSITIONS.get(attribute(properties.get("vertAlign"), "val") or "", 0)
    for child in run.iterchildren("{*}t", "{*}sym", "{*}noBreakHyphen"):
        text, font = child.text or "", attribute(properties.get("rFonts"), "ascii")
        if local(child) == "sym":
            text, font = chr(int(attribute(child, "char") or "20", 16)), attribute(child, "font")
        elif local(child) == "noBreakHyphen":
            text = "-"
        if (shown := as_shown(text, font, position)) != (child.text or ""):
            child.tag, child.text = f"{run.tag[:-1]}t", shown
            child.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _run_properties(run: Node, styles: dict[str | None, Node]) -> dict[str, Node]:
    """Return a run's properties by name: its own, over those of its character style."""
    own = {local(each): each for each in run.iterfind("{*}rPr/*")}
    style = styles.get(attribute(own["rStyle"], "val")) if "rStyle" in own else None
    return own if style is None else {local(e): e for e in style.iterfind("{*}rPr/*")} | own


def _mend_slide_runs(tree: Node) -> None:
    for properties in tree.iterfind(".//{*}r/{*}rPr"):
        latin, symbol = (properties.find(f"{{*}}{name}") for name in ("latin", "sym"))
        for node in properties.getparent().iterchildren("{*}t"):
            text = node.text or ""
            # `sym` is only for the characters that are in the private range.
            face = symbol if symbol is not None and "\uf000" <= text.strip() < "\uf100" else latin
            raised_by = round(float(properties.get("baseline", "0").rstrip("%")))
            node.text = as_shown(text, None if face is None else face.get("typeface"), raised_by)


def _mend_slide(number: int, left_out: set[Extra], tree: Node) -> None:
    _mend_slide_runs(tree)
    has_title = False
    for placeholder in list(tree.iter("{*}ph")):
        for shape in placeholder.iterancestors("{*}sp"):
            if placeholder.get("type") in _OF_EVERY_SLIDE:
                if says_something(" ".join(t.text or "" for t in shape.iterfind(".//{*}r/{*}t"))):
                    left_out.add(Extra.HEADERS)
                drop(shape)
            elif placeholder.get("type") in ("title", "ctrTitle"):
                has_title |= any(map(str.strip, shape.itertext("{*}t")))
    if not has_title and (shapes := tree.find(".//{*}spTree")) is not None:
        title = _TITLE.format(p=etree.QName(tree).namespace, number=number)
        shapes.insert(0, etree.fromstring(title))


def _paragraphs(tree: Node | None) -> list[str] | None:
    if tree is None:
        return None
    for node in list(tree.iter(*_NOT_PROSE)):
        drop(node)
    texts: dict[Node, str] = {}
    for node in tree.iter("{*}t", "{*}tab", "{*}br", "{*}cr", "{*}oMath", "{*}footnoteReference"):
        paragraph = next(node.iterancestors("{*}p"), None)
        texts[paragraph] = texts.get(paragraph, "") + (node.text or " ")
    return list(texts.values())
