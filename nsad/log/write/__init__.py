"""Logs and tables as files."""
