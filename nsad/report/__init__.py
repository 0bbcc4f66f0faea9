"""Findings for people to read: tables, charts, what changed, and the HTML report."""
