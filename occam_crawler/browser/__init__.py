"""The download handler, and the browser behind its upper rungs."""
