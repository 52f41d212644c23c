"""Turning PDF, office, text, CSV and JSON files into Markdown."""
