"""Runs and finds that come from a search engine, and the engine that is built in."""
