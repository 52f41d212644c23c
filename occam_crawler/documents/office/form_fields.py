"""What the check boxes and drop-down lists of a text document show.

Their state is no text of the document's, so anydoc passes over it. Here it becomes text.
"""

import re
from collections.abc import Sequence
from struct import unpack_from

from lxml import etree

from occam_crawler.documents.markup import as_check_box
from occam_crawler.documents.office.archive import Node, attribute, drop, local

_CHECK_BOX, _LIST = 1, 2
_UNSET = 25
"""In .doc and RTF, the result of a field that has its default."""
_NO = ("0", "false", "off")
_FIELD_DATA_START = 0x44
_STRINGS_BEFORE_LIST = 5
_RTF_NUMBER = re.compile(r"\\(fftype|ffres|ffdefres)(\d+)")
_RTF_ENTRY = re.compile(r"\\ffl ([^{}]*)\}")


def mend_word_fields(tree: Node) -> None:
    """Put text in place of the old kind of field, and in a content control that has no mark."""
    text_tag = f"{{{etree.QName(tree).namespace}}}t"
    for data in list(tree.iter("{*}ffData")):
        start = data.getparent()
        run = start.getparent()
        if (shown := _word_field(data)) and not _has_result(run):
            own = etree.Element(run.tag)
            etree.SubElement(own, text_tag).text = shown
            run.addprevious(own)
    for box in tree.iterfind(".//{*}sdtPr/{*}checkbox"):
        _mend_control(box, text_tag)


def mend_open_fields(tree: Node) -> None:
    """Put text in place of Word's fields, as LibreOffice keeps them, and of its own controls."""
    controls = {attribute(each, "id"): each for each in tree.iterfind(".//{*}form/*")}
    for node in list(tree.iter("{*}fieldmark", "{*}control")):
        if local(node) == "fieldmark":
            shown = _open_field(node)
        else:
            shown = _open_control(controls.get(attribute(node, "control")))
        if shown and local(node.getparent()) in ("p", "h", "span"):
            drop(node)
            node.tag, node.text = f"{{{etree.QName(node.getparent()).namespace}}}span", shown


def binary_field(data: bytes, at: int) -> str:
    """Read an FFData of [MS-DOC], at the place that its field gives in the Data stream."""
    at += _FIELD_DATA_START
    (bits,) = unpack_from("<H", data, at + 4)
    kind, result = bits & 3, bits >> 2 & 31
    if kind not in (_CHECK_BOX, _LIST):
        return ""
    at = _after_string(data, at + 10) + 2
    (default,) = unpack_from("<H", data, at)
    entries = _binary_entries(data, at + 2) if kind == _LIST else []
    return _shown(kind, default if result == _UNSET else result, entries)


def rtf_field(group: str) -> str:
    """Read a \\formfield group. A list's entry is returned as RTF."""
    numbers = {name: int(value) for name, value in _RTF_NUMBER.findall(group)}
    result = numbers.get("ffres", _UNSET)
    result = numbers.get("ffdefres", 0) if result == _UNSET else result
    return _shown(numbers.get("fftype", 0), result, _RTF_ENTRY.findall(group))


def _shown(kind: int, result: int, entries: Sequence[str | None] = ()) -> str:
    if kind == _CHECK_BOX:
        return as_check_box(bool(result))
    return (entries[result] or "") if 0 <= result < len(entries) else ""


def _word_field(data: Node) -> str:
    if (box := data.find("{*}checkBox")) is not None:
        return as_check_box(_is_on(_first_of(box, "checked", "default")))
    if (choices := data.find("{*}ddList")) is not None:
        entries = [attribute(each, "val") for each in choices.iter("{*}listEntry")]
        chosen = attribute(_first_of(choices, "result", "default"), "val")
        return _shown(_LIST, _number(chosen), entries)
    return ""


def _has_result(start: Node) -> bool:
    """Say whether a field's writer has put what it shows between its separator and its end."""
    for run in (start, *start.itersiblings()):
        if run is not start and any(map(str.strip, run.itertext("{*}t", with_tail=False))):
            return True
        if any(attribute(mark, "fldCharType") == "end" for mark in run.iter("{*}fldChar")):
            break
    return False


def _mend_control(box: Node, text_tag: str) -> None:
    """Its mark can be any character of any font, such as the R of Wingdings 2."""
    content = box.getparent().getparent().find("{*}sdtContent")
    marks = [] if content is None else list(content.iter("{*}t", "{*}sym"))
    if len(marks) == 1 and len(marks[0].text or "") <= 1:
        is_ticked = _is_on(box.find("{*}checked"))
        if marks[0].text not in (("☑", "☒") if is_ticked else ("☐",)):
            drop(marks[0])
            marks[0].tag, marks[0].text = text_tag, as_check_box(is_ticked)


def _open_field(mark: Node) -> str:
    pairs = [(attribute(each, "name"), attribute(each, "value")) for each in mark]
    if (attribute(mark, "type") or "").endswith("FORMCHECKBOX"):
        return as_check_box(("Checkbox_Checked", "true") in pairs)
    entries = [value for name, value in pairs if name == "Dropdown_ListEntry"]
    return _shown(_LIST, _number(dict(pairs).get("Dropdown_Selected")), entries)


def _open_control(control: Node | None) -> str:
    if control is None:
        return ""
    if local(control) in ("checkbox", "radio"):
        state = attribute(control, "current-state") or attribute(control, "current-selected")
        mark = as_check_box(state in ("checked", "true"))
        return f"{mark} {attribute(control, 'label') or ''}".strip()
    chosen = (each for each in control if attribute(each, "current-selected") == "true")
    labels = ", ".join(attribute(each, "label") or "" for each in chosen)
    return labels or attribute(control, "current-value") or ""


def _binary_entries(data: bytes, at: int) -> list[str]:
    for _ in range(_STRINGS_BEFORE_LIST):
        at = _after_string(data, at) + 2
    (count,), at = unpack_from("<H", data, at + 2), at + 6
    entries = []
    for _ in range(count):
        end = _after_string(data, at)
        entries.append(data[at + 2 : end].decode("utf-16-le", "replace"))
        at = end
    return entries


def _after_string(data: bytes, at: int) -> int:
    return at + 2 + 2 * int(unpack_from("<H", data, at)[0])


def _first_of(parent: Node, *names: str) -> Node | None:
    return next((each for name in names for each in parent.iter(f"{{*}}{name}")), None)


def _is_on(switch: Node | None) -> bool:
    return switch is not None and attribute(switch, "val") not in _NO


def _number(written: str | None) -> int:
    return int(written) if written and written.isdecimal() else 0
