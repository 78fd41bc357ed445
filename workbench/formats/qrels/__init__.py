"""Reading and writing grades."""
