"""Where the campaign stands, and what to do next."""
