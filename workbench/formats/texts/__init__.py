"""Reading topics and documents."""
