"""The `product` schema."""
