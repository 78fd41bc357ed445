"""What each pair needs and which grade it has, derived from the judgments."""
