import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.similarity.word_diff import compare


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("It is not safe.", "It is safe.", [("removed", "not ")]),
        ("It is  safe", "It is\nsafe", []),
        ("물을 이십 분 끓인다", "물을 삼십 분 끓인다", [("removed", "이십 "), ("added", "삼십 ")]),
        ("煮二十分钟", "煮三十分钟", [("removed", "二"), ("added", "三")]),
        ("हिन्दी भाषा", "हिन्दू भाषा", [("removed", "हिन्दी "), ("added", "हिन्दू ")]),
    ],
)
def test_the_words_that_differ(old, new, changes):
    assert [span for span in compare(old, new) if span.kind != "same"] == changes


@given(st.text(), st.text())
def test_nothing_of_the_new_text_is_lost(old, new):
    shown = "".join(text for kind, text in compare(old, new) if kind != "removed")
    assert shown == unicodedata.normalize("NFC", new).lstrip()
