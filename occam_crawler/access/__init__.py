"""Classifying responses and deciding what to do next. Nothing here makes a request."""
