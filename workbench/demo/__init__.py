"""A small sample campaign, with model-written text and model-labelled grades."""
