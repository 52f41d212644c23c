"""Writing text so that Markdown shows it as it is."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

_MARKUP = re.compile(r"[\\`*<\[\]]|(?<!\w)_|_(?!\w)")
_HARMLESS = re.compile(r"(?i)https?://|mailto:|tel:|ftp://")
_STARTS_A_BLOCK = re.compile(r"^(?=#+(?: |$)|>|~~~|[-+](?: |$)|-[- ]+$)|^\d{1,9}(?=[.)](?: |$))")
_ORDINALS = ("st", "nd", "rd", "th")


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def link_target(url: str | bytes) -> str | None:
    """Return a URL as a link may hold it, or None unless it is of a harmless kind."""
    target = quote(url.strip(), safe="%/:?#@!$&'*+,;=~")
    return target if _HARMLESS.match(target) else None


def as_paragraph(inline: str) -> str:
    """Keep a line from starting a list, a heading or any other block."""
    return _STARTS_A_BLOCK.sub(r"\g<0>\\", inline.strip(), count=1)


def as_script(mark: str, text: str) -> str:
    """Write what is raised after `^`, or lowered after `_`, as in 10^3 and x_(i+1)."""
    if text in _ORDINALS:
        return text
    return f"{mark}{text}" if text.isalnum() else f"{mark}({text})"


def as_check_box(is_ticked: bool | None) -> str:
    return "☑" if is_ticked else "☐"


def as_table(rows: Sequence[Sequence[str]]) -> str:
    """The cells are Markdown already, and the first row is the header."""
    width = max(map(len, rows))
    header = [*rows[0], *[""] * (width - len(rows[0]))]
    return "\n".join(map(_row, (header, ["---"] * width, *rows[1:])))


def as_code(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall(r"(?m)^ *(`+)", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def _row(cells: Iterable[str]) -> str:
    texts = (cell.strip().replace("|", r"\|").replace("\n", "<br>") for cell in cells)
    return f"| {' | '.join(texts)} |"
