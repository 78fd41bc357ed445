"""Playing a pooling strategy against known grades."""
