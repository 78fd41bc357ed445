"""Whether qrels are fair and complete enough to publish."""
