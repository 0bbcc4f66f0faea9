"""The `sequence` method."""
