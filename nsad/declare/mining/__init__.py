"""Finding the rules that a log keeps."""
