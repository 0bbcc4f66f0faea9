"""The Next month page."""
