"""The use cases that work alike on files, Python objects and campaigns."""
