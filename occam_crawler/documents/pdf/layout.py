"""One page's blocks as Markdown.

liteparse's own Markdown lets a page's text act as markup, and drops the indents of code and a link
on part of a line.
"""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from liteparse.types import AnnotationRect, LayoutBlock, ParsedPage

from occam_crawler.documents.completeness import words_in
from occam_crawler.documents.markup import as_code, as_paragraph, as_table, escaped
from occam_crawler.documents.pdf.edits import with_edits
from occam_crawler.documents.pdf.forms import check_boxes, filled_in
from occam_crawler.documents.pdf.geometry import Words, lines_of
from occam_crawler.documents.pdf.links import Link
from occam_crawler.documents.pdf.raised import Raised, raised_marks
from occam_crawler.documents.pdf.rows import with_unruled_tables
from occam_crawler.documents.pdf.struck import struck_out
from occam_crawler.documents.pdf.tables import with_whole_tables

_UNESCAPED = re.compile(r"[<\[\]]")
_TYPOGRAPHIC = str.maketrans("‐‑‒–—―−‘’‚‛“”„‟", "-------''''" + '"' * 4)
_TOKEN = re.compile(r"[^\s*_()\[\]\\|]+")
_BULLET = re.compile(r"^[\uf000-\uf0ff] ")
"""A glyph of a symbol font, which starts an item of a list."""
_NUMBERED = re.compile(r"\d{1,9}[.)]")


def page_markdown(
    page: ParsedPage,
    plain: str,
    links: Sequence[Link],
    raised: Sequence[Raised] = (),
    lines: Sequence[AnnotationRect] = (),
) -> str:
    """`plain` is the page's text as PDFium gives it, and `lines` may strike some of it out."""
    words, printed = Words(page), _as_printed(plain)
    blocks = with_unruled_tables(with_whole_tables(page.blocks or [], words), page, words, plain)
    texts, unplaced = [], list(links)
    boxes = check_boxes(page, words)
    edits = [*raised_marks(raised, words), *boxes, *struck_out(lines, words)]
    for block in blocks:
        text = _block(block, words)
        if "~~" not in plain:  # liteparse strikes out a whole phrase or none, also under a rule.
            text = text.replace("~~", "")
        if block.bbox and not block.lines:
            text = _linked(text, block.bbox, words, unplaced)
            text = with_edits(text, block.bbox, words, edits).replace("~~ ~~", " ")
        if any(token in text for token in printed):
            text = _TOKEN.sub(lambda found: printed.get(found[0], found[0]), text)
        texts.append(text)
    texts += _left_out(page, " ".join(texts))
    apart = [*(box.new for box in boxes if box in edits), *filled_in(page, words)]
    texts += (as_paragraph(escaped(" ".join(text.split()))) for text in apart)
    texts += (f"[{escaped(url)}]({url})" for url in dict.fromkeys(link.url for link in unplaced))
    return "\n\n".join(filter(None, texts))


def _block(block: LayoutBlock, words: Words) -> str:
    if block.rows:
        return as_table([[escaped(cell.text) for cell in row] for row in block.rows])
    if block.lines:
        return as_code("\n".join(_indented(block, words)), block.lang or "")
    if not (text := " ".join((block.text or "").split())):
        return ""
    if block.kind == "heading":
        return f"{'#' * (block.level or 1)} {escaped(text)}"
    text = _UNESCAPED.sub(r"\\\g<0>", text)  # The rest is escaped already.
    if block.kind != "list_item":
        return f"- {text[2:]}" if _BULLET.match(text) else as_paragraph(text)
    marker = block.marker or "-"
    if not _NUMBERED.fullmatch(marker):
        marker = f"- {escaped(marker)}" if block.ordered else "-"
    return f"{marker} {as_paragraph(text)}"


def _indented(block: LayoutBlock, words: Words) -> Sequence[str]:
    assert block.lines
    lines = lines_of(words.within(block.bbox)) if block.bbox and block.kind == "code" else []
    if len(lines) != len(block.lines):
        return block.lines
    letter = median(word.width / len(word.text) for line in lines for word in line) or 1
    left = min(line[0].x for line in lines)
    indents = (min(80, round((line[0].x - left) / letter)) for line in lines)
    return [" " * n + text.lstrip() for n, text in zip(indents, block.lines, strict=True)]


def _as_printed(plain: str) -> dict[str, str]:
    """Return the words whose dashes and quotation marks liteparse has made plain."""
    if plain.isascii():
        return {}
    tokens = set(_TOKEN.findall(plain)) | {"-", "---"}  # These two are Markdown's own as well.
    pairs = (
        (token.translate(_TYPOGRAPHIC), token) for token in sorted(tokens) if not token.isascii()
    )
    return {simple: token for simple, token in pairs if simple not in tokens}


def _linked(text: str, block: AnnotationRect, words: Words, links: list[Link]) -> str:
    """Put links on their words, and take those out of the list."""
    near = [link for link in links if link.bottom >= block.y and link.top <= block.y + block.height]
    if not near:
        return text
    own, done, rest = words.within(block), "", text
    places = {id(word): place for place, word in enumerate(own)}
    for link in sorted(near, key=lambda link: (round(link.bottom / 4), link.left)):
        box = AnnotationRect(link.left, link.top, link.right - link.left, link.bottom - link.top)
        if not (label := [word for word in words.within(box) if id(word) in places]):
            continue
        texts = [escaped(word.text) for word in label]
        # The same words may come earlier in the block, unlinked.
        earlier = escaped(" ".join(word.text for word in own[: places[id(label[0])]]))
        skipped = max(0, len(_spans(texts, earlier)) - len(_spans(texts, done)))
        if found := _spans(texts, rest)[: skipped + 1]:
            start, end = found[-1]
            before = re.sub(r"!$", r"\\!", rest[:start])
            done, rest = f"{done}{before}[{rest[start:end]}]({link.url})", rest[end:]
            links.remove(link)
    return done + rest


def _spans(words: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Find a phrase, however it is spaced. A regular expression for each link would be slow."""
    spans = []
    start = text.find(words[0])
    while start >= 0:
        end = _end_of(words, text, start)
        if end:
            spans.append((start, end))
        start = text.find(words[0], end or start + 1)
    return spans


def _end_of(words: Sequence[str], text: str, at: int) -> int | None:
    for word in words:
        while text[at : at + 1].isspace():
            at += 1
        if not text.startswith(word, at):
            return None
        at += len(word)
    return at


def _left_out(page: ParsedPage, markdown: str) -> Iterator[str]:
    """Yield the phrases that the layout has lost."""
    doubtful = [item for item in page.text_items if item.text.strip()[:-1] not in markdown]
    letters = "".join(words_in(markdown)) if doubtful else ""
    for item in doubtful:
        own = words_in(item.text)
        if 2 * sum(word not in letters for word in own) > len(own):
            yield as_paragraph(escaped(item.text))
