"""A TREC-style pooling and judging workbench."""
