"""Turning a URL's last attempt into its files and its entry."""
