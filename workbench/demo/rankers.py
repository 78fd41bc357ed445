"""Eight small rankers of different quality. They see topics and documents, never grades."""

import math
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from workbench.rankings import Run
from workbench.records import Document, Topic

Scores = dict[str, float]

MOST_RESULTS = 30
FEEDBACK_DOCUMENTS = 10
FUSION_OFFSET = 60
STOP_WORDS = re.compile(
    r"\b(a|an|and|are|at|be|by|can|do|does|for|from|how|i|in|is|it|its|my|of|on|or|that|the"
    r"|their|them|they|to|what|when|which|why|with)\b"
)


class Ranker(NamedTuple):
    name: str
    team: str
    method: str


RANKERS = (
    Ranker("bm25", "team-baseline", "BM25 on the words of the topic's title"),
    Ranker("bm25-long", "team-baseline", "BM25 on the topic's title and description"),
    Ranker("all-words", "team-exact", "only documents that hold every word of the topic's title"),
    Ranker("titles-only", "team-exact", "BM25 on the documents' titles alone"),
    Ranker("char-ngrams", "team-ngrams", "TF-IDF on pieces of words, which suits Korean"),
    Ranker("feedback", "team-ngrams", "documents that are like the top results of char-ngrams"),
    Ranker("stemmed", "team-hybrid", "bm25-long with Porter stemming"),
    Ranker("fusion", "team-hybrid", "reciprocal rank fusion of stemmed and feedback"),
)


def make_runs(topics: Sequence[Topic], documents: Sequence[Document]) -> list[Run]:
    """One run for each of `RANKERS`, in that order."""
    with closing(sqlite3.connect(":memory:")) as connection:
        engine = _Engine(connection, documents)
        found = {topic.id: engine.search(topic) for topic in topics}
    return [
        Run.from_dict({topic: _rounded(found[topic][name]) for topic in found}, name).top(
            MOST_RESULTS
        )
        for name, _, _ in RANKERS
    ]


class _Engine:
    def __init__(self, connection: sqlite3.Connection, documents: Sequence[Document]) -> None:
        self.connection = connection
        for index, tokenizer in (("plain", "unicode61"), ("stems", "porter")):
            connection.execute(
                f"CREATE VIRTUAL TABLE {index} "
                f"USING fts5(id UNINDEXED, title, text, tokenize={tokenizer})"
            )
            connection.executemany(
                f"INSERT INTO {index} VALUES (?, ?, ?)",
                [(document.id, document.title, document.text) for document in documents],
            )
        self.vectors = _tf_idf({d.id: _ngrams(_words(f"{d.title} {d.text}")) for d in documents})

    def search(self, topic: Topic) -> dict[str, Scores]:
        """Each ranker's scores, by its name."""
        short = _words(topic.title)
        long = short + _words(str(topic.fields["description"]))
        stemmed = self._bm25("stems", _any_of(long))
        char_ngrams = self._ngram_scores(long)
        feedback = self._like(_best_first(char_ngrams)[:FEEDBACK_DOCUMENTS])
        return {
            "bm25": self._bm25("plain", _any_of(short)),
            "bm25-long": self._bm25("plain", _any_of(long)),
            "all-words": self._bm25("stems", " AND ".join(f'"{word}"*' for word in short)),
            "titles-only": self._bm25("plain", f"title: ({_any_of(short)})"),
            "char-ngrams": char_ngrams,
            "feedback": feedback,
            "stemmed": stemmed,
            "fusion": _fuse(stemmed, feedback),
        }

    def _bm25(self, index: str, query: str) -> Scores:
        # FTS5 gives better matches lower numbers.
        sql = f"SELECT id, -bm25({index}) FROM {index} WHERE {index} MATCH ?"
        return dict(self.connection.execute(sql, [query]))

    def _ngram_scores(self, words: list[str]) -> Scores:
        query = Counter(_ngrams(words))
        scores = {doc_id: _dot(query, vector) for doc_id, vector in self.vectors.items()}
        return {doc_id: score for doc_id, score in scores.items() if score}

    def _like(self, examples: list[str]) -> Scores:
        """Each document's summed likeness to the examples."""
        total: Scores = defaultdict(float)
        for doc_id in examples:
            for ngram, weight in self.vectors[doc_id].items():
                total[ngram] += weight
        # An example's likeness to itself, which is 1, would keep it on top however odd it is.
        return {
            doc_id: _dot(vector, total) - (doc_id in examples)
            for doc_id, vector in self.vectors.items()
        }


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", STOP_WORDS.sub("", text.lower()))


def _ngrams(words: Iterable[str]) -> list[str]:
    """Pieces of four Latin letters, or of two Hangul syllables, which say about as much."""
    ngrams = []
    for word in words:
        size = 4 if word.isascii() else 2
        ngrams += [word[start : start + size] for start in range(max(1, len(word) - size + 1))]
    return ngrams


def _any_of(words: Iterable[str]) -> str:
    return " OR ".join(f'"{word}"' for word in words)


def _tf_idf(terms: Mapping[str, list[str]]) -> dict[str, Scores]:
    """For each document, its terms' weights, as a vector of length 1."""
    counts = {doc_id: Counter(terms[doc_id]) for doc_id in terms}
    holders = Counter(term for count in counts.values() for term in count)
    vectors = {}
    for doc_id, count in counts.items():
        weights = {
            term: (1 + math.log(times)) * math.log(len(terms) / holders[term])
            for term, times in count.items()
        }
        length = math.hypot(*weights.values())
        vectors[doc_id] = {term: weight / length for term, weight in weights.items()}
    return vectors


def _dot(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return math.fsum(weight * other.get(term, 0) for term, weight in one.items())


def _fuse(*rankings: Scores) -> Scores:
    fused: Scores = defaultdict(float)
    for scores in rankings:
        for rank, doc_id in enumerate(_best_first(scores), 1):
            fused[doc_id] += 1 / (FUSION_OFFSET + rank)
    return fused


def _best_first(scores: Scores) -> list[str]:
    return sorted(scores, key=lambda key: (scores[key], key), reverse=True)


def _rounded(scores: Scores) -> Scores:
    """Rounded before ranking, so that a run reads back from its file in the same order."""
    return {doc_id: round(score, 5) for doc_id, score in scores.items()}
