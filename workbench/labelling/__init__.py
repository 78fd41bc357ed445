"""Asking a model for labels: the prompt, the endpoint, its replies, and how fair they are."""
