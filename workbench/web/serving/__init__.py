"""The server process, and its work in the background."""
