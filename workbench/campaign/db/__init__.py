"""The campaign file: connections, formats, backups and the cache."""
