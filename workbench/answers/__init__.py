"""Each result's leading sentence, and the part of its table that a reader needs first."""
