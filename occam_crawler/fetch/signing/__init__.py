"""Saying who we are: the signing key, and Web Bot Auth's signatures."""
