"""One pass over a response, which gives its verdict, links, Markdown and records."""
