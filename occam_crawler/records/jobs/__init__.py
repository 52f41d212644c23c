"""The `job` schema."""
