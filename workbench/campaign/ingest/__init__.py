"""Imports and uploads."""
