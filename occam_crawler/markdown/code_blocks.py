"""Code blocks as plain text with a language, whatever highlighter drew them."""

import re
from collections import defaultdict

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


def tidy_code(root: Element) -> None:
    for styled in root.select("[style*='white-space']"):
        if styled.closest(_ONE_LINE):  # The renderer would write <pre> there.
            del styled.attrs["style"]
    if not root.select_one("pre, td.gutter, td.blob-num"):
        return
    root.remove(_BESIDE_CODE)
    for mark in root.select(_UNCOPIED):
        if mark.text.strip() in ("+", "-"):
            mark.extract()
    for number in root.select(_LINE_NUMBERS):
        if not number.text.strip(" \t\r\n\xa00123456789:.|"):
            number.extract()
    for table in root.select("table:has(> * > tr > :is(td.blob-code, td.code .line))"):
        lines = table.select("td.blob-code, td.code .line")
        text = "\n".join(line.text.strip("\n") for line in lines)
        table.replace_with(Element("pre", children=[Text(text)]))
    for block in root.select("pre"):
        language = _language(block)
        if block.select_one(":not(code)"):
            _drop_line_numbers(block)
            _break_lines(block)
        text = block.text.replace("\xa0", " ")
        block.clear()
        if block.closest(_ONE_LINE):
            block.replace_with(Element("code", children=[Text(" ".join(text.split()))]))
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
    wrappers = [parent for _, parent in zip(range(_WRAPPERS), block.ancestors, strict=False)]
    for element in (block.select_one("code"), block, *wrappers):
        if isinstance(element, Element):
            named = _LANGUAGE.search(element.attr("class") or "")
            given = element.attr("data-lang") or element.attr("data-language")
            language = given or (named[1] if named else None)
            if language and language not in _NO_LANGUAGE:
                return language
    return "rust" if block.has_class("rust") else None
