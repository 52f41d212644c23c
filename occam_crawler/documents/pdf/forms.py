"""What was ticked in a PDF's form, or typed over its pages."""

from collections.abc import Iterator

from liteparse.types import AnnotationRect, FormField, ParsedPage, WordBox

from occam_crawler.documents.completeness import words_in
from occam_crawler.documents.markup import as_check_box
from occam_crawler.documents.pdf.edits import Edit
from occam_crawler.documents.pdf.geometry import Words

_BOXES = ("checkbox", "radio")
_IS_PASSWORD = 1 << 13
_NEXT_TO, _ON_ITS_LINE = 20, 200
"""In points: how far a label may stand to the right of its box, and to the left."""
_NO_COMMENTS = ("link", "widget", "popup", "freetext")


def check_boxes(page: ParsedPage, words: Words) -> list[Edit]:
    """Put each box's mark beside its label. One that has none is known by its field's name."""
    edits = []
    for field in page.form_fields or ():
        if field.type not in _BOXES or not field.rect:
            continue
        mark = as_check_box(field.checked)
        before, after = _neighbours(field.rect, words)
        if after:
            edits.append(Edit(after, after.text, f"{mark} {after.text}"))
        elif before:
            edits.append(Edit(before, before.text, f"{before.text} {mark}"))
        else:
            edits.append(Edit(None, "", f"{mark} {_name_of(field)}"))
    return edits


def filled_in(page: ParsedPage, words: Words) -> Iterator[str]:
    """Yield the values of fields, and the text typed on top, that the page's own text lacks."""
    for field in page.form_fields or ():
        is_text = field.type not in _BOXES and not field.field_flags & _IS_PASSWORD
        if is_text and field.value and not _has_words(field.rect, words):
            yield f"{_name_of(field)}: {field.value}"
    for note in page.annotations or ():
        if note.subtype.lower() == "freetext" and note.contents:
            shown = words.within(note.rect) if note.rect else []
            if words_in(note.contents) != words_in(" ".join(word.text for word in shown)):
                yield note.contents


def has_comments(page: ParsedPage) -> bool:
    notes = page.annotations or ()
    return any(note.contents and note.subtype.lower() not in _NO_COMMENTS for note in notes)


def _has_words(box: AnnotationRect | None, words: Words) -> bool:
    return box is not None and any(words_in(word.text) for word in words.within(box))


def _name_of(field: FormField) -> str:
    return field.alternate_name or field.name or ""


def _neighbours(box: AnnotationRect, words: Words) -> tuple[WordBox | None, WordBox | None]:
    """Return the words that stand before a box and after it, if any are near."""
    line = AnnotationRect(box.x - _ON_ITS_LINE, box.y, 2 * _ON_ITS_LINE, box.height)
    near = sorted((w for w in words.within(line) if words_in(w.text)), key=lambda word: word.x)
    before = [word for word in near if word.x < box.x]
    after = [word for word in near if box.x <= word.x <= box.x + box.width + _NEXT_TO]
    return (before[-1] if before else None), (after[0] if after else None)
