"""Numeric columns."""
