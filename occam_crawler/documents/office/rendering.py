"""anydoc's blocks as HTML, so that a document's Markdown is written as a page's is."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

import anydoc

from occam_crawler.documents.office.prepared import Prepared
from occam_crawler.documents.office.typefaces import LEVEL, LOWERED, RAISED
from occam_crawler.documents.texts import header_row
from occam_crawler.page.maths import TEX

_LIST_TYPES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_STYLES = {"code": "code", "strike": "del", "italic": "em", "bold": "strong"}
_NEXT_IN_SCRIPT = re.compile(f"([{RAISED}{LOWERED}])([^{LEVEL}]*(?:{LEVEL}\\1[^{LEVEL}]*)*){LEVEL}")
_MARKS = re.compile(f"[{RAISED}{LOWERED}{LEVEL}]")
_PLAIN_LABEL = re.compile(r"\d+[.)]?|\W?")
_NOTE = "\ufdd4"
"""Stands around the number of a footnote until the Markdown is written."""
_NOTE_MARK = re.compile(rf"{_NOTE}(\d+){_NOTE}")


def with_note_marks(markdown: str) -> str:
    return _NOTE_MARK.sub(r"[^\1]", markdown)


class Html:
    def __init__(self, document: anydoc.Document, prepared: Prepared, *, is_book: bool) -> None:
        """`is_book` says that the tables are the sheets of a workbook."""
        self._document = document
        self._stand_ins: Mapping[int, str] = prepared.stand_ins
        self._boxes = prepared.boxes
        self._is_book = is_book
        self._notes = {note.id: number for number, note in enumerate(document.notes, 1)}

    def whole(self) -> str:
        notes = (
            f"<p>{_NOTE}{self._notes[note.id]}{_NOTE}: {self._in_a_line(note.blocks, ' ')}</p>"
            for note in self._document.notes
        )
        boxes = (f"<p>{_styled((), escape(' '.join(text.split())))}</p>" for text in self._boxes)
        return self._blocks(self._document.blocks) + "".join((*boxes, *notes))

    def _blocks(self, blocks: Iterable[anydoc.Block], label: str = "") -> str:
        return "".join(self._block(block, "" if n else label) for n, block in enumerate(blocks))

    def _block(self, block: anydoc.Block, label: str = "") -> str:
        kind = block.kind
        if kind in ("heading", "paragraph"):
            tag = f"h{block.level}" if kind == "heading" else "p"
            text = self._inline(block.content or (), is_plain=kind == "heading")
            return f"<{tag}>{label}{text}</{tag}>" if text.strip() else ""
        if items := block.list:
            return self._list(items)
        if table := block.table:
            return self._table(table)
        if kind == "block_quote":
            return f"<blockquote>{self._blocks(block.blocks or ())}</blockquote>"
        text = escape(block.text or "")
        if kind == "math":
            return f"<p><{TEX}>$${' '.join(text.split())}$$</{TEX}></p>"
        return "<hr>" if kind == "rule" else f"<pre><code>{_MARKS.sub('', text)}</code></pre>"

    def _list(self, items: anydoc.List) -> str:
        own = [(item.marker_label or "", item.blocks) for item in items.items]
        if any(blocks and blocks[0].kind == "heading" for _, blocks in own):
            return "".join(self._blocks(blocks, f"{escape(label)} ") for label, blocks in own)
        # Markdown cannot number as "2.1", so that stands after a bullet.
        is_labelled = not all(_PLAIN_LABEL.fullmatch(label) for label, _ in own)
        texts = (self._item(b, f"{escape(label)} " if is_labelled else "") for label, b in own)
        entries = "".join(f"<li>{text}</li>" for text in texts)
        if is_labelled or items.marker == "bullet":
            return f"<ul>{entries}</ul>"
        return f"<ol start={items.start} type={_LIST_TYPES.get(items.marker, '1')}>{entries}</ol>"

    def _item(self, blocks: Sequence[anydoc.Block], label: str) -> str:
        html = self._blocks(blocks, label)
        is_tight = html.startswith("<p>") and html.count("<p>") == 1
        return html.removeprefix("<p>").replace("</p>", "", 1) if is_tight else html

    def _table(self, table: anydoc.Table) -> str:
        grid = [[slot.cell for slot in row] for row in table.grid]
        if table.kind == "layout":
            return "".join(self._blocks(cell.blocks) for row in grid for cell in row if cell)
        texts = [[self._in_a_line(cell.blocks) if cell else "" for cell in row] for row in grid]
        titles = 0
        if self._is_book:
            titles = header_row(texts, 0)
            titles *= all(cell.row_span == 1 for row in grid[:titles] for cell in row if cell)
        rows = [
            "".join(_cell(cell, text) for cell, text in zip(cells, own, strict=True) if cell)
            for cells, own in zip(grid[titles:], texts[titles:], strict=True)
        ]
        above = "".join(f"<p>{row[0]}</p>" for row in texts[:titles] if row)
        header = "".join(rows[:1]).replace("<td", "<th")
        return f"{above}<table><tr>{'<tr>'.join((header, *rows[1:]))}</table>"

    def _in_a_line(self, blocks: Iterable[anydoc.Block], joint: str = "<br>") -> str:
        return joint.join(filter(str.strip, self._lines(blocks)))

    def _lines(self, blocks: Iterable[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            if (content := block.content) is not None:
                yield self._inline(content)
            elif items := block.list:
                for number, item in enumerate(items.items, items.start):
                    label = item.marker_label or ("•" if items.marker == "bullet" else f"{number}.")
                    yield f"{escape(label)} {self._in_a_line(item.blocks)}"
            elif table := block.table:
                for row in table.grid:
                    yield "; ".join(self._in_a_line(s.cell.blocks, " ") for s in row if s.cell)
            elif block.kind == "math":
                yield f"<{TEX}>${escape(' '.join((block.text or '').split()))}$</{TEX}>"
            else:
                yield escape(block.text or "") or self._in_a_line(block.blocks or ())

    def _inline(self, inlines: Iterable[anydoc.Inline], *, is_plain: bool = False) -> str:
        runs: list[tuple[list[str], str]] = []
        for inline in inlines:
            style = None if is_plain else inline.style
            tags = [tag for name, tag in _STYLES.items() if getattr(style, name)] if style else []
            if runs and runs[-1][0] == tags:
                runs[-1] = tags, runs[-1][1] + self._piece(inline)
            else:
                runs.append((tags, self._piece(inline)))
        return "".join(_styled(*run) for run in runs)

    def _piece(self, inline: anydoc.Inline) -> str:
        kind = inline.kind
        if kind == "text":
            return escape((inline.text or "").translate(self._stand_ins), quote=False)
        if kind == "link" and (target := inline.target):
            label = self._inline(inline.content or ())
            return label if target.kind == "anchor" else _link(label, target.value)
        if kind == "math":
            return f"<{TEX}>${escape(' '.join((inline.text or '').split()))}$</{TEX}>"
        if kind == "note_ref" and inline.note_id in self._notes:
            return f"{_NOTE}{self._notes[inline.note_id]}{_NOTE}"
        if kind == "image":
            return f" {escape(inline.alt or '')} "
        return {"line_break": "<br>", "checkbox": "☑" if inline.checked else "☐"}.get(kind, "")


def _styled(tags: Iterable[str], html: str) -> str:
    if not html.isascii():
        html = _MARKS.sub("", _NEXT_IN_SCRIPT.sub(_script, html))
    for tag in tags:
        html = f"<{tag}>{html}</{tag}>"
    return html


def _script(found: re.Match[str]) -> str:
    tag = "sup" if found[1] == RAISED else "sub"
    return f"<{tag}>{found[2]}</{tag}>"


def _link(label: str, url: str) -> str:
    return f'<a href="{escape(url)}">{label}</a>' if url else label


def _cell(cell: anydoc.Cell, html: str) -> str:
    height, width = cell.row_span, cell.col_span
    return f"<td>{html}" if height == width == 1 else f"<td rowspan={height} colspan={width}>{html}"
