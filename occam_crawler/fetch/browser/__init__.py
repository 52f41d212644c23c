"""Chromium, behind the rungs above http."""
