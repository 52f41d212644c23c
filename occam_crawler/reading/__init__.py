"""Reading single pages, for programs."""
