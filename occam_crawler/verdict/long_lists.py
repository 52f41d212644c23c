"""The signal on an accepted page whose list visibly has more items than the page holds."""

from collections.abc import Iterable

from occam_crawler.page.more_items import MoreItems, MoreKind

MORE_ITEMS = "more_items:"


def signal_of(more: MoreItems) -> str:
    """Return, for example, `more_items:load_more:button.more`."""
    return f"{MORE_ITEMS}{more.kind}:{more.selector}"


def more_items_in(signals: Iterable[str]) -> MoreItems | None:
    for signal in signals:
        if signal.startswith(MORE_ITEMS):
            _, kind, selector = signal.split(":", 2)
            return MoreItems(MoreKind(kind), selector)
    return None
