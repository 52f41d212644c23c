"""A product's variants."""
