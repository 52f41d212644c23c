"""Whether a product can be bought."""
