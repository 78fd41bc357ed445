"""The pages and the HTTP API: thin Flask blueprints over the campaign package."""
