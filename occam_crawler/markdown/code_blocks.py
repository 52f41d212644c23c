"""Code blocks as plain text with a language, whatever highlighter drew them."""

import re
from collections import defaultdict
from itertools import islice

from turbohtml import Element, Text

_LINE_NUMBERS = (
    ".linenos, .linenodiv, .lineno, .linenumber, .line-numbers-rows, .lnt, .hljs-ln-numbers, "
    "td.gutter, td.rouge-gutter, td.blob-num, .react-syntax-highlighter-line-number"
)
# Highlighters also give these names to whole lines and whole blocks.
_MAYBE_NUMBERS = (
    ".ln, .lnum, .num, .gutter, [class*=line-num i], [class*=linenum i], [class*=line_num i], "
    "[class*=line-no i], [class*=lineno i], [aria-hidden=true], [style*='user-select' i]"
)
_BESIDE_CODE = ".line-numbers-wrapper, [class*=language-] > span.lang"
_UNCOPIED = (
    "pre :is([aria-hidden=true], [style*='user-select' i], [class*=diff-mark], [class*=diff-sign])"
)
_ONE_LINE = "h1, h2, h3, h4, h5, h6, a[href]"
_LINES = "div, p, li, tr, .line, [class*=code-line], .token-line"
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*)([\w+#-]+)")
_NO_LANGUAGE = frozenset({"default", "none", "text", "plaintext"})
_WRAPPERS = 2
"""Sphinx names the language this many elements above the <pre>."""
_SPACES = re.compile(r"[ \t\r\n]+")
_LINE_END = "\u2028"


def tidy_code(root: Element) -> None:
    for styled in root.select("[style*='white-space']"):
        if styled.closest(_ONE_LINE):  # The renderer would write <pre> there.
            del styled.attrs["style"]
    for code in root.select("code:has(br):not(code *)"):
        if not code.closest(f"pre, {_ONE_LINE}"):
            _keep_lines(code)
    if not root.select_one("pre, td.gutter, td.blob-num"):
        return
    _drop_gutters(root)
    for table in root.select("table:has(> * > tr > :is(td.blob-code, td.code .line))"):
        lines = table.select("td.blob-code, td.code .line")
        text = "\n".join(line.text.strip("\n") for line in lines)
        table.replace_with(Element("pre", children=[Text(text)]))
    for block in root.select("pre"):
        _flatten(block)


def _keep_lines(code: Element) -> None:
    """Keep the lines of <code> with <br> in it, which the renderer would run together.

    It becomes a block if it is all that its paragraph has, and else one <code> for each line.
    """
    for line_break in code.select("br"):
        line_break.replace_with(Text(_LINE_END))
    lines = [_SPACES.sub(" ", line).strip(" ") for line in code.text.split(_LINE_END)]
    parent = code.parent
    is_alone = isinstance(parent, Element) and parent.text.strip() == code.text.strip()
    if is_alone and code.matches(":is(p, div, blockquote) > *") and not code.closest("td, th"):
        code.tag = "pre"
        code.text = "\n".join(lines).strip("\n")
        return
    parts = [part for line in lines for part in (Element("br"), _inline_code(line))]
    code.replace_with(*parts[1:])


def _inline_code(text: str) -> Element:
    return Element("code", children=[Text(" ".join(text.split()))])


def _drop_gutters(root: Element) -> None:
    """Drop the line numbers, language labels and diff marks that highlighters name as such."""
    root.remove(_BESIDE_CODE)
    for mark in root.select(_UNCOPIED):
        if mark.text.strip() in ("+", "-"):
            mark.extract()
    for number in root.select(_LINE_NUMBERS):
        if not number.text.strip(" \t\r\n\xa00123456789:.|"):
            number.extract()


def _flatten(block: Element) -> None:
    """Reduce a <pre> to its text and its language."""
    language = _language(block)
    if block.select_one(":not(code)"):
        _drop_line_numbers(block)
        _break_lines(block)
    text = block.text.replace("\xa0", " ")
    block.clear()
    if block.closest(_ONE_LINE):
        block.replace_with(_inline_code(text))
    elif text.strip():
        attributes = {"class": f"language-{language}"} if language else {}
        block.append(Element("code", attributes, [Text(text)]))
    else:
        block.tag = "div"


def _drop_line_numbers(block: Element) -> None:
    """Drop what is named like a line's number if it counts up, as the code's own do not."""
    lines = block.text.strip().count("\n")
    by_class = defaultdict(list)
    for element in block.select(_MAYBE_NUMBERS):
        if (digits := element.text.strip(" \n\xa0:.|")[:9]).isdecimal():
            by_class[element.attr("class")].append((element, int(digits)))
    for name, marks in by_class.items():
        counts_up = len({number - index for index, (_, number) in enumerate(marks)}) == 1
        if counts_up and len(marks) >= lines and (len(marks) > 2 or name != "num"):
            for mark, _ in marks:
                mark.extract()


def _break_lines(block: Element) -> None:
    for line_break in block.select("br"):
        line_break.replace_with(Text("\n"))
    for line in reversed(block.select(_LINES)):
        after = line.next_sibling
        if after is not None and not (line.text.endswith("\n") or after.text.startswith("\n")):
            line.append(Text("\n"))


def _language(block: Element) -> str | None:
    wrappers = islice(block.ancestors, _WRAPPERS)
    for element in (block.select_one("code"), block, *wrappers):
        if isinstance(element, Element):
            named = _LANGUAGE.search(element.attr("class") or "")
            given = element.attr("data-lang") or element.attr("data-language")
            language = given or (named[1] if named else None)
            if language and language not in _NO_LANGUAGE:
                return language
    return "rust" if block.has_class("rust") else None
