"""One URL's climb: its controller, its state, and what is known of its host."""
