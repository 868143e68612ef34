"""Describe the counted text of essays."""
