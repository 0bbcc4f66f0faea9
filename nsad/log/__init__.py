"""Event logs: the type, its readers and its writers."""
