"""From judgments to qrels, and the releases that keep them."""
