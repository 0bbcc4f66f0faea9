"""The `paper` method."""
