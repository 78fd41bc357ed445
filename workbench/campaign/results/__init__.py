"""Scores, agreement, disputes, audits and estimates from the stored judgments."""
