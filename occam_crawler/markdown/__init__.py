"""Choosing a page's main content, with its site's template, and writing it as Markdown."""
