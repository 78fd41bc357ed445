"""From runs and qrels to measures, intervals and significance tests."""
