"""The blocks of a Markdown text, by their lines, and the text without its links."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table


def _table_without_cells(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Find a table's lines. The stock rule makes tokens that take 100 times a cell's size."""
    first = len(state.tokens)
    if not (is_table := table(state, start, min(end, start + 2), silent)) or silent:
        return is_table
    enders, line = state.md.block.ruler.getRules("blockquote"), start + 2
    while (
        line < end
        and state.sCount[line] >= state.blkIndent
        and not (state.isEmpty(line) or state.is_code_block(line))
        and not any(starts_block(state, line, end, True) for starts_block in enders)
    ):
        line += 1
    state.tokens[first].map, state.line = [start, line], line
    return True


_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
_BLOCKS.block.ruler.at("table", _table_without_cells, {"alt": ["paragraph", "reference"]})
_INLINES = MarkdownIt("commonmark")
_CODE = ("fence", "code_block")
_TARGET = r"\((?:<[^<>\n]*>|(?:\\.|[^\s()\\]|\([^\s()]*\))*+)(?: +\"(?:\\.|[^\"\\\n])*+\")?\)"
_CODE_IN_A_LABEL = r"(?<!`)`[^`\n]{1,2000}+`(?!`)"
"""Its brackets need not pair up, and may nest to any depth."""
_LINK_OR_CODE = re.compile(
    r"\\.|(?P<ticks>`++)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"
    rf"|!?\[(?P<label>(?:\\.|{_CODE_IN_A_LABEL}|[^\[\]\\]|\[(?:\\.|[^\[\]\\])*+\])*+)\]{_TARGET}"
)


@dataclass(slots=True)
class Block:
    kind: str
    start: int
    end: int
    markup: str = ""
    """A code block's fence."""
    level: int = 0
    """Of a heading."""
    source: str = ""
    """A heading's text."""
    children: list["Block"] = field(default_factory=list)


def blocks_of(markdown: str) -> list[Block]:
    """Return the blocks of a Markdown text. A table has no children."""
    open_blocks = [Block("", 0, 0)]
    for token in _BLOCKS.parse(markdown):
        parent = open_blocks[-1]
        if token.nesting < 0:
            if token.type == f"{parent.kind}_close":
                open_blocks.pop()
        elif token.type == "inline":
            parent.source = token.content if parent.level else ""
        elif token.map and parent.kind != "table":
            kind = token.type.removesuffix("_open")
            level = int(token.tag[1]) if kind == "heading" else 0
            parent.children.append(Block(kind, token.map[0], token.map[1], token.markup, level))
            if token.nesting > 0:
                open_blocks.append(parent.children[-1])
    return open_blocks[0].children


def plain_text(inline: str) -> str:
    (line,) = _INLINES.parseInline(inline)
    words = (" " if "break" in each.type else each.content for each in line.children or ())
    return " ".join("".join(words).split())


def without_links(markdown: str) -> str:
    """Leave each link's label and each picture's description. Code stays as it is."""
    if "](" not in markdown:
        return markdown
    lines, parts, done = markdown.split("\n"), list[str](), 0
    for token in _BLOCKS.parse(markdown):
        if token.type in _CODE and token.map:
            start, end = token.map
            parts += [_labels("\n".join(lines[done:start]))] if start > done else []
            parts += lines[start:end]
            done = end
    parts += [_labels("\n".join(lines[done:]))] if done < len(lines) else []
    return "\n".join(parts)


def link_spans(inline: str) -> list[tuple[int, int]]:
    """Return where each link and picture starts and ends."""
    found = _LINK_OR_CODE.finditer(inline) if "](" in inline else ()
    return [each.span() for each in found if each["label"] is not None]


def with_file_names(inline: str) -> str:
    """Leave each link's label, and of a picture its description and the name of its file."""

    def shortened(found: re.Match[str]) -> str:
        if found["label"] is None:
            return found[0]
        is_picture = found[0].startswith("!")
        return with_file_names(found["label"]) + (found[0].rpartition("/")[2] if is_picture else "")

    return _LINK_OR_CODE.sub(shortened, inline) if "](" in inline else inline


def _labels(text: str) -> str:
    return _LINK_OR_CODE.sub(lambda m: m[0] if m["label"] is None else _labels(m["label"]), text)
