"""What a browser puts together before it shows a page: shadow trees and streamed parts."""

from turbohtml import Comment, Document, Element, Node


def flatten_shadow_trees(document: Document) -> None:
    if not document.select_one("template"):  # The index of tags answers this, with no walk.
        return
    body = document.select_one("body") or Element("body")
    for template in reversed(list(body.iter_elements("template"))):
        if "shadowrootmode" in template.attrs:
            _flatten_shadow(template)


def place_streamed_parts(body: Element) -> None:
    """Do what React's streaming script does: part S:n goes to the mark B:n or P:n."""
    parts = [part for part in body.select("[id^='S:']") if part.closest("[hidden]")]
    marks = {mark.attr("id"): mark for mark in body.select("template[id]")} if parts else {}
    for part in parts:
        number = (part.attr("id") or "")[2:]
        mark = marks.pop(f"B:{number}", None) or marks.pop(f"P:{number}", None)
        if mark is None or mark.parent is None or part in mark.ancestors:
            part.attrs.pop("hidden", None)
            continue
        for node in _fallback_after(mark):
            node.extract()
        mark.insert_after(*part)


def _flatten_shadow(template: Element) -> None:
    """Put a shadow tree in its host, and the host's own children in the tree's slots."""
    host, tree = template.parent, template.children[0]
    if not isinstance(host, Element):
        return
    slotted: dict[str, list[Node]] = {}
    for child in list(host):
        if child != template:
            name = child.attr("slot") if isinstance(child, Element) else None
            slotted.setdefault(name or "", []).append(child.extract())
    for slot in tree.select("slot"):
        given = slotted.pop(slot.attr("name") or "", [])
        if any(isinstance(node, Element) or node.text.strip() for node in given):
            slot.clear()
            slot.extend(given)
        slot.tag = "span"  # It is filled, and no slot of an outer tree.
    host.extend(list(tree))
    template.extract()


def _fallback_after(mark: Element) -> list[Node]:
    """Return what stands in for a boundary's content, which ends at the comment `/$`."""
    if not (mark.attr("id") or "").startswith("B"):
        return []
    nodes: list[Node] = []
    depth = 1
    for node in mark.next_siblings:
        if isinstance(node, Comment) and node.data.startswith("$"):
            depth += 1
        elif isinstance(node, Comment) and node.data == "/$":
            depth -= 1
        if not depth:
            return nodes
        nodes.append(node)
    return []
