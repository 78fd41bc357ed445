"""Finding texts that are nearly the same, and the words in which they differ."""
