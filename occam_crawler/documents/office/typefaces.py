"""What a run of text shows, where its font or its position gives it another meaning."""

RAISED, LOWERED, LEVEL = "\ufdd1", "\ufdd2", "\ufdd3"
"""Noncharacters. They carry a power or an index through anydoc, which would make 10³ into 103."""
STRUCK, UNSTRUCK = "\ufdd5", "\ufdd6"
"""In a sheet's cell, these start a run that is struck out, and one that is not."""

# What the Symbol font draws, from code 0x20 and from code 0xA1.
_SYMBOL_LOW = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾"
    "αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
)
_SYMBOL_HIGH = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"
_WINGDINGS = {
    **dict(zip(b"(*JKLlnopqu", "☎✉☺😐☹●■□□❑◆", strict=True)),
    **dict(zip(b"\xa1\xa7\xa8\xab\xd8\xdf\xe0\xe1\xe2", "○▪☐★➢←→↑↓", strict=True)),
    **dict(zip(b"x\xe7\xe8\xf0\xfb\xfc\xfd\xfe", "☒←→⇨✗✓☒☑", strict=True)),
}
_PRIVATE = 0xF000
"""Office programs also write a symbol's code with this added."""
_FONTS = {
    name: glyphs | {_PRIVATE + code: glyph for code, glyph in glyphs.items()}
    for name, glyphs in {
        "symbol": dict(enumerate(_SYMBOL_LOW, 0x20)) | dict(enumerate(_SYMBOL_HIGH, 0xA1)),
        "wingdings": _WINGDINGS,
        "wingdings 2": dict(zip(b"OPQRST\xa3", "✗✓☒☑☒☒☐", strict=True)),
    }.items()
}


def is_symbolic(font: str | None) -> bool:
    return (font or "").strip("' ").lower() in _FONTS


def as_shown(text: str, font: str | None, raised_by: int = 0) -> str:
    """Only the sign of `raised_by` matters."""
    text = text.translate(_FONTS.get((font or "").strip("' ").lower(), {}))
    if raised_by and text.strip():
        return f"{RAISED if raised_by > 0 else LOWERED}{text}{LEVEL}"
    return text
