"""A site's template: what its pages have in common, and where each says something of its own."""
