"""Applying a schema's own rules to a page or to JSON."""
