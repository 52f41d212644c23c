"""Public source adapters: pure maps from a presentation page to its sanctioned source."""
