"""From a page's text to a typed value."""
