"""Dividing text into the terms of the built-in engine.

SQLite splits at spaces and stems English. Korean joins particles and nouns into one word, and
Chinese, Japanese and Thai have no spaces, so those are indexed as overlapping pairs of letters.
"""

import re
import unicodedata

# Marks count as letters, or the vowel signs of Indic scripts would split every word.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* M* N*'"

_HANGUL, _HAN, _KANA, _THAI = "가-힣", "\u3400-\u9fff", "ぁ-ゖァ-ヺー々", "\u0e01-\u0e4e"
_UNSPACED = re.compile(f"[{_HANGUL}{_HAN}{_KANA}{_THAI}]+")
# Most English documents hold these, so they add nearly nothing to a score and much to its cost.
_STOP_WORDS = re.compile("a|an|and|are|as|at|be|by|for|from|in|is|of|on|or|that|the|to|was|with")


def indexed_text(text: str) -> str:
    if text.isascii():
        return text
    return _UNSPACED.sub(_letter_pairs, unicodedata.normalize("NFKC", text))


def match_expression(query: str) -> str:
    """An FTS5 query for any of the words. Nothing that was typed is read as an operator."""
    letters = (one if unicodedata.category(one)[0] in "LMN" else " " for one in indexed_text(query))
    words = "".join(letters).lower().split()
    kept = [word for word in words if not _STOP_WORDS.fullmatch(word)] or words
    return " OR ".join(f'"{word}"' for word in dict.fromkeys(kept))


def _letter_pairs(match: re.Match[str]) -> str:
    """With the first letter alone too, so that a noun of one syllable is found: 책 in 책을."""
    word = match[0]
    pairs = (word[start : start + 2] for start in range(len(word) - 1))
    return f" {word[0]} {' '.join(pairs)} "
