"""Planning the pool and extending it."""
