"""Freezing releases, and writing files for other tools and for teams."""
