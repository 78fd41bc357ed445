"""The parts of scripts/benchmark.py. Each has a `main` that takes the folder of test data."""
