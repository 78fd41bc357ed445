"""Handing out pairs, and saving judgments."""
