"""Files with a line for each topic and document."""
