"""The SQL databases, and the migrations of their schemas."""
