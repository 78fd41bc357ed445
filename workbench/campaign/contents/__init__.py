"""What a campaign holds: people, topics, runs, documents and settings."""
