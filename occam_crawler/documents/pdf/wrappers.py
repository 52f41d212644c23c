"""PDFs whose pages only stand in for their content: XFA forms, portfolios and cover sheets."""

import re

from pypdfium2 import PdfDocument, raw

from occam_crawler.page.words import count_words

_FORM = "the form (it is XFA, which only Adobe's programs show)"
_A_NOTICE = 200
"""In words. Adobe's "Please wait..." has about 110."""
# A copy that was printed to PDF has lost the structure. Each translation has the two addresses.
_ADOBES_NOTICE = re.compile(
    r"go/reader.{1,2}download.*go/acrreader|message\s+is\s+not\s+eventually\s+replaced", re.DOTALL
)
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ppt", ".pptx")


def wrapped_content(
    pdf: PdfDocument, catalog: bytes, markdown: str, *, has_fields: bool
) -> str | None:
    """Name the content for which a PDF's pages are only a placeholder, if they are."""
    is_a_notice = len(pdf) == 1 and count_words(markdown) <= _A_NOTICE
    kind = pdf.get_formtype()
    # A static XFA form has ordinary pages too, with its fields on them.
    lacks_its_fields = kind == raw.FORMTYPE_XFA_FOREGROUND and not has_fields
    if kind == raw.FORMTYPE_XFA_FULL:
        return _FORM
    if is_a_notice and (lacks_its_fields or _ADOBES_NOTICE.search(markdown)):
        return _FORM
    names = attachments(pdf)
    is_a_cover = is_a_notice and any(name.lower().endswith(_DOCUMENTS) for name in names)
    if is_a_cover or (names and b"/Collection" in catalog):
        return f"the attached files ({', '.join(names)})"
    return None


def attachments(pdf: PdfDocument) -> list[str]:
    return [pdf.get_attachment(index).get_name() for index in range(pdf.count_attachments())]
