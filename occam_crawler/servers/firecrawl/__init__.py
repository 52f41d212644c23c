"""Version 2 of the HTTP API that Firecrawl's clients speak."""
