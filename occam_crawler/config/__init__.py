"""Everything that users write, checked once and handed on as typed objects."""
