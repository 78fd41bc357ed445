"""Having a model label pairs, and having people check it."""
