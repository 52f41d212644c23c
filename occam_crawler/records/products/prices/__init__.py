"""A product's price and old price."""
