"""A topic in which some documents are near-copies."""

import json
import random
from string import ascii_lowercase


def prose(seed, words=40):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices(ascii_lowercase, k=6)) for _ in range(words))


# By their numbers: 1 and 2 differ by a "not", and 3, 4 and 5 by their last word.
TEXTS = {
    "t1-d1": f"Tap water is not safe here. {prose('water')}",
    "t1-d2": f"Tap water is safe here. {prose('water')}",
    **{f"t1-d{number}": f"{prose('bread')} copy{number}" for number in (3, 4, 5)},
}


def replace_texts(cli, write, texts):
    lines = (json.dumps({"id": doc_id, "text": text}) + "\n" for doc_id, text in texts.items())
    cli("add documents --replace", write("texts.jsonl", "".join(lines)))


def pool_with_twins(pooled, cli, write, options="", documents=5):
    pairs = pooled(f"--scale graded --seed 1 {options}", topics=1, documents=documents)
    replace_texts(cli, write, {doc_id: TEXTS.get(doc_id, prose(doc_id)) for _, doc_id in pairs})
