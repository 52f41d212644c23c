"""Finding a page's main content and metadata, and writing the content as Markdown."""
