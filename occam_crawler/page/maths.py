"""Formulas, each once and as TeX."""

from collections.abc import Callable

from turbohtml import Document, Element, Text

from occam_crawler.page.inventory import Inventory

TEX = "occam-tex"
"""The element that holds a formula's TeX, with its dollar signs."""

_BY_TAG = ("math", "script[type^='math/tex']")
_BY_CLASS = "span.math, div.math"
# What draws the formula a second time, around or beside its source.
_WRAPPERS = ".katex-display, .mwe-math-element, mjx-container, .katex"
_DRAWINGS = ".MathJax_Preview, .MathJax_Display, span.MathJax, .MathJax_CHTML, .MathJax_SVG"
_DELIMITERS = {r"\(": (r"\)", False), r"\[": (r"\]", True)}
_MAX_DEPTH = 100
_ESCAPES = {ord(character): f"\\{character}" for character in "{}$%#&_"}
_INVISIBLE_OPERATORS = "\u2061\u2062\u2063\u2064"
_LAYOUTS: dict[tuple[str, int], Callable[..., str]] = {
    ("msup", 2): "{}^{{{}}}".format,
    ("msub", 2): "{}_{{{}}}".format,
    ("msubsup", 3): "{}_{{{}}}^{{{}}}".format,
    ("munderover", 3): "{}_{{{}}}^{{{}}}".format,
    ("munder", 2): r"\underset{{{1}}}{{{0}}}".format,
    ("mover", 2): r"\overset{{{1}}}{{{0}}}".format,
    ("mfrac", 2): r"\frac{{{}}}{{{}}}".format,
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}".format,
}


def replace_formulas(document: Document, body: Element, inventory: Inventory) -> None:
    """Replace formulas with TeX. Call it while scripts and hidden elements hold the sources."""
    if not (any(map(document.select_one, _BY_TAG)) or inventory.possible(_BY_CLASS)):
        return
    formulas = body.select(", ".join((*_BY_TAG, _BY_CLASS)))
    if any(formula.tag == "script" for formula in formulas):
        body.remove(_DRAWINGS)
    for formula in formulas:
        _replace(formula)


def _replace(formula: Element) -> None:
    tex, is_block = _source(formula)
    if not tex.strip():
        return
    wrappers = (e for e in formula.ancestors if isinstance(e, Element) and e.matches(_WRAPPERS))
    whole = [formula, *wrappers][-1]
    if whole.parent is None:
        return
    mark, tag = ("$$", "div") if is_block or whole.has_class("katex-display") else ("$", "span")
    text = Text(f"{mark}{' '.join(tex.split())}{mark}")
    whole.replace_with(Element(tag, children=[Element(TEX, children=[text])]))


def _source(formula: Element) -> tuple[str, bool]:
    """Return a formula's TeX, and whether it stands on a line of its own."""
    if formula.tag == "script":
        return formula.text, "display" in (formula.attr("type") or "")
    if formula.tag == "math":
        written = formula.select_one("annotation[encoding*=tex i]")
        tex = written.text if written else formula.attr("alttext") or _as_tex(formula, 0)
        return tex, formula.attr("display") == "block"
    text = formula.text.strip()
    end, is_block = _DELIMITERS.get(text[:2], (None, False))
    return text[2:-2] if end and text.endswith(end) else "", is_block


def _as_tex(element: Element, depth: int) -> str:
    """Translate MathML, as `<msup><mi>x</mi><mn>2</mn></msup>` into `x^{2}`."""
    if element.tag.startswith("annotation") or element.tag == "mphantom":
        return ""
    children = [child for child in element if isinstance(child, Element)]
    if not children or depth > _MAX_DEPTH:
        return _token_as_tex(element)
    parts = [_as_tex(child, depth + 1) for child in children]
    layout = _LAYOUTS.get((element.tag, len(parts)))
    if layout is None:
        return _joined(element, parts)
    has_compound_base = element.tag.startswith("msu") and len(children[0].select("*")) > 1
    return layout(f"{{{parts[0]}}}" if has_compound_base else parts[0], *parts[1:])


def _token_as_tex(token: Element) -> str:
    text = token.text.strip().translate(_ESCAPES).strip(_INVISIBLE_OPERATORS)
    is_word = token.tag == "mi" and len(text) > 1 and text.isalpha()
    return rf"\text{{{text}}}" if is_word or token.tag == "mtext" else text


def _joined(element: Element, parts: list[str]) -> str:
    """Lay out an element that takes any number of children."""
    match element.tag:
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
        case "mfenced":
            return f"{element.attr('open', '(')}{','.join(parts)}{element.attr('close', ')')}"
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
    return "".join(parts)
