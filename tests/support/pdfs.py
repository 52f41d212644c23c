"""PDFs with pictures, forms, attachments and damage."""

import random
import re
from io import BytesIO

import pypdfium2
from PIL import Image, ImageDraw, ImageFilter
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc
from reportlab.platypus import Paragraph, Table

from tests.support.documents import drawn

A4 = (595, 842)
GRID = [("GRID", (0, 0), (-1, -1), 1, "black")]


def picture_of(draw, dpi=150):
    return pypdfium2.PdfDocument(drawn(draw))[0].render(dpi / 72, grayscale=True).to_pil()


def placed(picture, box=(0, 0, *A4)):
    return lambda canvas: canvas.drawImage(ImageReader(picture), *box)


def in_strips(picture, count=12):
    """As a scanner writes a page that it compresses band by band."""

    def draw(canvas):
        high = picture.height / count
        for n in range(count):
            strip = picture.crop((0, round(n * high), picture.width, round((n + 1) * high)))
            placed(strip, (0, A4[1] * (1 - (n + 1) / count), A4[0], A4[1] / count))(canvas)

    return draw


def worn(picture):
    """Askew, faded and speckled, on grey paper."""
    chance = random.Random(1)
    picture = picture.rotate(2, Image.BICUBIC, fillcolor=255).point(lambda grey: 60 + grey * 0.6)
    for _ in range(3000):
        picture.putpixel((chance.randrange(picture.width), chance.randrange(picture.height)), 70)
    return picture


def photograph(blur=3):
    noise = Image.frombytes("L", (200, 280), random.Random(2).randbytes(200 * 280))
    return noise.resize((600, 840)).filter(ImageFilter.GaussianBlur(blur))


def artwork():
    """A gradient with shapes and thin lines."""
    chance, picture = random.Random(3), Image.linear_gradient("L").resize((600, 840))
    pen = ImageDraw.Draw(picture)
    for _ in range(25):
        x, y = chance.randrange(600), chance.randrange(840)
        pen.ellipse((x, y, x + 90, y + 60), fill=chance.randrange(256), outline=0)
        pen.line((x, y, chance.randrange(600), chance.randrange(840)), fill=0, width=2)
    return picture


def paragraph(markup):
    return Paragraph(markup, getSampleStyleSheet()["Normal"])


def flowed(flowable, bottom):
    def draw(canvas):
        flowable.wrapOn(canvas, 400, 400)
        flowable.drawOn(canvas, 72, bottom)

    return draw


def table(rows, bottom=400, style=GRID):
    return flowed(Table(rows, 90, style=style), bottom)


def in_catalog(**entries):
    def draw(canvas):
        catalog = canvas._doc.Catalog
        catalog.__NoDefault__ = [*catalog.__NoDefault__, *entries]
        for name, value in entries.items():
            setattr(catalog, name, value)

    return draw


def xfa_form():
    template = '<template xmlns="http://www.xfa.org/schema/xfa-template/3.3/"/>'
    packets = pdfdoc.PDFArray([pdfdoc.PDFString("template"), pdfdoc.PDFStream(content=template)])
    return pdfdoc.PDFDictionary({"Fields": pdfdoc.PDFArray([]), "XFA": packets})


def with_attachment(body, name):
    document = pypdfium2.PdfDocument(body)
    document.new_attachment(name).set_data(body)
    document.save(file := BytesIO())
    return file.getvalue()


def with_stream_edited(body, index, edit):
    """Change a stream's data in place. `edit` keeps its length, so the rest is sound."""
    start, end = list(re.finditer(rb"(?s)stream\r?\n(.*?)endstream", body))[index].span(1)
    return body[:start] + edit(body[start:end]) + body[end:]
