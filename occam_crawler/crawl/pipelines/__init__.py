"""Each pipeline adds to an item's unit of work, and the last one commits it."""
