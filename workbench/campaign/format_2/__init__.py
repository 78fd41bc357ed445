"""The parts of the second format."""
