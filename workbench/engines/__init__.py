"""Search engines: describing one, asking it a query, and turning its replies into a run."""
