"""What can be done with a campaign file. No other package runs SQL on it."""
