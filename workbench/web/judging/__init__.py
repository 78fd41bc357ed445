"""The desk, the judging API and adjudication."""
