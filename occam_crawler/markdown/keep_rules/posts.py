"""Finding a thread of posts, and keeping each post's text."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice

from occam_crawler.markdown.page_types import PageType
from occam_crawler.page.blocks import Box
from occam_crawler.page.cards import LINKED_HEADING
from occam_crawler.page.structure import Structure

_REPLIES = frozenset({"reply", "answer"})
_POSTS = _REPLIES | {"post", "message", "comment", "response"}
_BYLINE = (
    "time, [class*=author i], [class*=user i], [class*=poster i], a[href*=member], a[href*=user], "
    "a[href*=profile]"
)
_LEVELS_IN_A_POST = 5
_A_NAME, _A_CAPTION = 3, 10
"""The most words in each. A longer block is a part of what a post says."""


def find_thread(page: Structure, keep: Sequence[bool]) -> list[Box]:
    """Return the posts, if the page's longest text is in one of several like boxes named so.

    Each post has a byline and a text in the same slot as the longest, and is no teaser.
    """
    tree = page.tree
    longest = max(compress(range(len(keep)), keep), key=tree.sizes.__getitem__, default=None)
    if longest is None:
        return []
    around = list(tree.blocks[longest].box.and_ancestors())
    if all(_POSTS.isdisjoint(box.names) for box in islice(around, _LEVELS_IN_A_POST)):
        return []
    enclosing = set(around)
    for group in reversed(page.twins):
        if not enclosing.isdisjoint(group):
            posts = [box for box in group if _is_post(page, box, tree.slots[longest])]
            if len(posts) > 1:
                return posts
    return []


def _is_post(page: Structure, box: Box, slot_of_text: int) -> bool:
    if slot_of_text not in page.tree.slots[box.start : box.end]:
        return False
    return not box.outer.select_one(LINKED_HEADING) and _has_byline(box)


def _has_byline(box: Box) -> bool:
    return box.outer.select_one(_BYLINE) is not None


def has_posts(page: Structure) -> bool:
    """Say whether the markup shows that people have posted, whatever the page's words are.

    That takes a box that is named as a post and has a byline, or two like boxes with one each.
    """
    if any(map(_has_byline, page.named(_POSTS))):
        return True
    return any(sum(map(_has_byline, group)) > 1 for group in page.twins)


def replies(
    page: Structure, keep: Sequence[bool], page_type: PageType, thread: Sequence[Box]
) -> Iterator[int]:
    """Yield the text of each post: what is in the slots of the kept texts, or else all of it."""
    tree = page.tree
    posts = _outermost_posts(page, page_type, thread)
    if not posts:
        return
    kept = compress(zip(tree.slots, tree.sizes, strict=True), keep)
    slots_of_text = {slot for slot, size in kept if size > _A_CAPTION}
    for post in posts:
        said = [n for n in post.places if tree.blocks[n].is_plain_text and page.is_main(n)]
        texts = [n for n in said if tree.slots[n] in slots_of_text]
        if texts:
            yield from texts
        elif not any(keep[n] and tree.sizes[n] > _A_NAME for n in said):
            yield from said


def _outermost_posts(page: Structure, page_type: PageType, thread: Sequence[Box]) -> list[Box]:
    """Return the thread, or else the boxes named as replies. An article's comments are neither."""
    posts = thread or page.named(_POSTS if page_type is PageType.FORUM else _REPLIES)
    if page_type is PageType.FORUM:
        repeated = {box for group in page.twins for box in group}
        posts = [box for box in posts if box in repeated]
    elif page_type is PageType.ARTICLE:
        posts = [box for box in posts if not any(page.in_comments[box.start : box.end])]
    found = list[Box]()
    for post in posts:
        if not found or post.start >= found[-1].end:
            found.append(post)
    return found
