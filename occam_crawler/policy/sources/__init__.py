"""Public source adapters: maps from a presentation page to its sanctioned source."""
