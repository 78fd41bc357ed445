"""The use cases, one module a subject. The only place with SQL."""
