"""The child processes that analyse pages."""
