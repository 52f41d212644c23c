"""The products that a page lists."""
