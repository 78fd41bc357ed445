"""From judgments to agreement figures and resolved grades."""
