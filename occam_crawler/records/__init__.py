"""Typed records from a page: by a built-in schema, or by rules that were written or learnt."""
