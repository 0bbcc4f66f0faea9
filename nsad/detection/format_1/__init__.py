"""What keeps the flags of a model that was saved in format 1."""
