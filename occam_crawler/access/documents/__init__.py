"""Turning PDF, Office, text, CSV and JSON files into Markdown."""
