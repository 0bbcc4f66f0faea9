"""Waits and working times."""
