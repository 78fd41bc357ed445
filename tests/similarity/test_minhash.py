import gzip
import json
import random
import string
import unicodedata
from itertools import combinations

import pytest

from tests.support.near_copies import prose
from workbench.similarity import minhash

KOREAN = "김치찌개는 잘 익은 김치와 돼지고기를 볶은 뒤 물을 붓고 이십 분쯤 끓이면 깊은 맛이 난다."
CHINESE = "泡菜汤的做法是先把熟透的泡菜和猪肉一起炒香然后加水煮二十分钟味道就会非常浓郁"


def groups(texts):
    return minhash.Grouper(texts.get).groups(texts)


@pytest.mark.parametrize(
    ("text", "twin"),
    [
        (KOREAN, KOREAN.replace("이십", "삼십")),
        (KOREAN, unicodedata.normalize("NFD", KOREAN.replace(" ", ""))),
        (CHINESE, CHINESE.replace("二", "三")),
        (prose(1), prose(1).upper().replace(" ", ", ")),
    ],
)
def test_twins_are_found_in_any_script(text, twin):
    texts = {"a": text, "half": text[: len(text) // 2], "b": twin, "short": "no", "empty": ""}
    assert groups(texts) == [["a", "b"]]


def test_texts_from_one_template_are_not_all_compared():
    texts = {str(n): prose("template", 25) + prose(n, 15) for n in range(1000)}
    texts["twin"], read = texts["7"] + " more", []
    found = minhash.Grouper(lambda id: read.append(id) or texts[id]).groups(texts)
    assert found == [["7", "twin"]] and len(read) < 10 * len(texts)


def shingles(text):
    folded = unicodedata.normalize("NFKC", text).casefold()
    kept = "".join(c for c in folded if not c.isascii() or c in string.ascii_letters + "0123456789")
    data = kept.encode()
    return {data[at : at + 8] for at in range(len(data) - 7)}


def test_it_finds_what_comparing_every_pair_finds(data):
    with gzip.open(data / "campaigns/dl19-passage/passages.jsonl.gz", "rt", encoding="utf-8") as f:
        rows = random.Random(1).sample(list(map(json.loads, f)), 900)
    texts = {str(at): row["contents"] for at, row in enumerate(rows)}
    sets, linked = {id: shingles(texts[id]) for id in texts}, {id: {id} for id in texts}
    for a, b in combinations(texts, 2):
        if (shared := len(sets[a] & sets[b])) and shared >= 0.7 * len(sets[a] | sets[b]):
            linked |= dict.fromkeys(both := linked[a] | linked[b], both)
    expected = {frozenset(group) for group in linked.values() if len(group) > 1}
    assert len(expected) > 10 and set(map(frozenset, groups(texts))) == expected


def test_a_text_that_comes_up_for_many_topics_is_read_once():
    texts, read = {str(n): prose(n) for n in range(200)}, []
    grouper = minhash.Grouper(lambda id: read.append(id) or texts[id])
    assert grouper.groups(texts) == grouper.groups(texts) == []
    assert read == list(texts)
