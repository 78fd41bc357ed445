"""Whether a result can be trusted: bias, coverage and replay."""
