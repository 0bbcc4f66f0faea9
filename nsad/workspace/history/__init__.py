"""A project's history, as exports arrive month after month."""
