"""Learning a schema's rules from examples, and again after a redesign."""
