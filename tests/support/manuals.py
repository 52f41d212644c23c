"""The manuals in Debian's packages whose text is checked, and where each has its content."""

from pathlib import Path
from typing import NamedTuple

_DOCS = Path("/usr/share/doc")


class Manual(NamedTuple):
    folder: Path
    main: str
    controls: str = ""
    """What is there to be clicked, and not to be read."""


MANUALS = {
    "git-doc": Manual(_DOCS / "git-doc", "#header, #content, #footnotes"),
    "apache2-doc": Manual(
        _DOCS / "apache2-doc/manual/en", "#page-content", ".toplang, #quickview, .top, .permalink"
    ),
    "sqlite3-doc": Manual(
        _DOCS / "sqlite3",
        "body",
        "body > .nosearch:first-child, .fancy_toc, button, [style*='display:none'], "
        "p[align=center]:last-child small",
    ),
    "octave-doc": Manual(_DOCS / "octave/octave.html", "body", "div.header, .copiable-anchor"),
}
DOCUSAURUS_CONTROLS = "nav, .table-of-contents, .theme-doc-toc-mobile, .theme-edit-this-page"
