"""Documents as the usual libraries write them."""

from io import BytesIO

import docx
import openpyxl
import pptx
from reportlab.pdfgen.canvas import Canvas


def _saved(save):
    save(file := BytesIO())
    return file.getvalue()


def pdf(text, pages=1, **options):
    """With no text, it has only a drawing."""
    file = BytesIO()
    canvas = Canvas(file, invariant=True, **options)
    canvas.setTitle("Tide tables")
    canvas.setAuthor("The harbour office")
    for _ in range(pages):
        canvas.drawString(72, 700, text) if text else canvas.rect(72, 72, 300, 300, fill=1)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word(text):
    document = docx.Document()
    document.add_heading("Moorings", 1)
    document.add_paragraph(text)
    return _saved(document.save)


def excel(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return _saved(book.save)


def slides(text):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.placeholders[1].text = text
    return _saved(deck.save)
