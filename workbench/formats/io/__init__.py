"""From bytes to rows and fields, whatever a file holds."""
