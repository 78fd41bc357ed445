"""Hypothesis strategies for small runs."""

from hypothesis import strategies as st

TOPICS = st.sampled_from(["1", "01", "2", "10"])


DOCUMENTS = st.sampled_from([*(f"d{number}" for number in range(14)), "é", "z"])


SCORES = st.sampled_from([-1.0, -0.0, 0.0, 0.5, 1.00000001, 1.00000002, 2.0, 3.0])


RUNS = st.dictionaries(TOPICS, st.dictionaries(DOCUMENTS, SCORES, min_size=1), min_size=1)
