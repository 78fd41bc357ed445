"""Labelling: threads ask the model, and the calling thread saves each answer as it arrives."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from workbench.campaign.contents import documents, topics
from workbench.campaign.ingest import user_histories
from workbench.campaign.labels import selection, sets
from workbench.campaign.labels.labellers import Ask, Labeller
from workbench.campaign.labels.requests import Scope
from workbench.campaign.state.store import Store
from workbench.errors import StorageError, WorkbenchError
from workbench.labelling.replies import Answer
from workbench.labelling.workers import Workers
from workbench.messages import Message, counted, joined
from workbench.records import Document, Pair, Topic

_HEARTBEAT_SECONDS = 1.0
_LAST_REPLIES_SECONDS = 10  # for which a job that is ending waits for what has been paid for
_MOST_FAILURES_IN_A_ROW = 20
_BYTES_IN_A_TOKEN = 4
_TOKENS_IN_A_REPLY = 60


@dataclass
class Labelled:
    """What a job did or, in a dry run, would do."""

    name: str
    pairs: int
    judged: int  # how many of the pairs have a grade from people
    without_text: int
    is_dry_run: bool = False
    was_stopped: bool = False  # from its page, or by a job that took over
    labels: int = 0
    failures: list[tuple[str, str, str]] = field(default_factory=list)  # topic, document, why
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def message(self) -> Message:
        values = vars(self) | {"pairs": counted(self.pairs, "pair"), "failed": len(self.failures)}
        if not self.pairs:
            lines = [Message("There is nothing left for {name} to label.", **values)]
        elif self.is_dry_run:
            lines = [Message("{name} would label {pairs}, {judged:,} of them judged.", **values)]
        else:
            lines = [Message("{name} labelled {labels:,} of {pairs}.", **values)]
        if self.was_stopped:
            lines.append(Message("It was stopped, or another job took over."))
        if self.failures:
            lines.append(Message("It gave no grade for {failed:,}.", **values))
        if self.input_tokens and self.is_dry_run:
            tokens = "That is about {input_tokens:,} tokens in and {output_tokens:,} out."
            lines.append(Message(tokens, **values))
        elif self.input_tokens:
            tokens = "It used {input_tokens:,} tokens in and {output_tokens:,} out."
            lines.append(Message(tokens, **values))
        if self.without_text:
            left_out = counted(self.without_text, "pair")
            lines.append(Message("Left out for lack of text: {pairs}.", pairs=left_out))
        return joined(lines)

    def __str__(self) -> str:
        return self.message


def left_to_do(store: Store, labeller: Labeller) -> Labelled:
    """The dry run of a job with no limits, without putting its pairs in order."""
    left = selection.left(store, labeller.name)
    outcome = Labelled(labeller.name, left.pairs, left.judged, left.without_text)
    return _as_dry_run(store, labeller, outcome, [pair for _, pair in left.sample])


def _as_dry_run(
    store: Store, labeller: Labeller, outcome: Labelled, sample: list[Pair]
) -> Labelled:
    outcome.is_dry_run, endpoint, prompt = True, labeller.endpoint, labeller.prompt
    if endpoint and prompt and sample:
        texts = (prompt.for_pair(*_texts(store, one), endpoint.max_characters) for one in sample)
        mean = sum(len(text.encode()) for text, _ in texts) / len(sample)
        outcome.input_tokens = _rough(outcome.pairs * mean / _BYTES_IN_A_TOKEN)
        outcome.output_tokens = _rough(outcome.pairs * _TOKENS_IN_A_REPLY)
    return outcome


class LabellingJob:
    def __init__(self, store: Store, labeller: Labeller, scope: Scope) -> None:
        """This only chooses the pairs, and writes nothing."""
        chosen = selection.select(store, labeller.name, scope, bool(labeller.endpoint))
        self.outcome = Labelled(
            labeller.name, len(chosen.pairs), chosen.judged, chosen.without_text
        )
        self._labeller, self._depth, self._to_ask = labeller, chosen.depth, deque(chosen.pairs)
        self._id, self._failures_in_a_row = "", 0

    def dry_run(self, store: Store) -> Labelled:
        pairs = list(self._to_ask)
        sample = pairs[:: len(pairs) // selection.PAIRS_MEASURED + 1]
        return _as_dry_run(store, self._labeller, self.outcome, sample)

    def claim(self, store: Store) -> None:
        """From now on the set shows as running. `run` does this, if nothing has before."""
        name, _, _, _, endpoint, prompt = self._labeller
        with store.transaction():
            self._id = self._id or sets.claim(store, name, endpoint, prompt, self._depth)
            # A topic that only the runs know becomes one of the campaign's.
            known = store.column("SELECT id FROM topics")
            store.mark_stale({topic_id for topic_id, _ in self._to_ask}.difference(known))

    def run(self, store: Store, on_progress: Callable[[float], None] | None = None) -> Labelled:
        problem = ""
        try:
            with self._labeller.connect() as ask:
                self.claim(store)
                self._label(store, ask, on_progress or (lambda _: None))
        except WorkbenchError as error:
            problem = str(error)
            raise
        finally:
            with suppress(StorageError):  # the job will be seen to have fallen silent
                sets.end_job(store, self._id, problem)
        return self.outcome

    def _label(self, store: Store, ask: Ask, on_progress: Callable[[float], None]) -> None:
        workers: Workers[tuple[Pair, Answer]] = Workers(self._labeller.parallel)
        may_go_on = True
        try:
            while may_go_on and (self._to_ask or workers.pending) and not workers.error:
                while self._to_ask and workers.has_room:
                    pair = self._to_ask.popleft()
                    if not sets.has_label(store, self._labeller.name, pair):
                        workers.submit(partial(_answer, ask, pair, *_texts(store, pair)))
                may_go_on = self._save(store, workers.collect(_HEARTBEAT_SECONDS))
                on_progress(self._share_done)
                if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW and self._to_ask:
                    raise WorkbenchError(
                        "labelling stopped, because {count} pairs in a row got no grade. {reason}",
                        count=self._failures_in_a_row,
                        reason=self.outcome.failures[-1][2],
                    )
        finally:
            workers.stop()
            deadline = time.monotonic() + _LAST_REPLIES_SECONDS
            while workers.pending and time.monotonic() < deadline:
                self._save(store, workers.collect(_HEARTBEAT_SECONDS))
        self.outcome.was_stopped = not may_go_on and self._share_done < 1
        if workers.error:
            raise workers.error

    def _save(self, store: Store, answers: list[tuple[Pair, Answer]]) -> bool:
        """In one commit. Returns whether the job may go on."""
        with store.transaction():
            if store.settings.scale.grades != self._labeller.scale.grades:
                raise WorkbenchError("the scale has changed; start labelling again")
            sets.save(store, self._labeller.name, answers)
            may_go_on = sets.report_progress(store, self._id, self._share_done)
        for pair, answer in answers:
            self.outcome.input_tokens += answer.input_tokens
            self.outcome.output_tokens += answer.output_tokens
            if answer.grade is None:
                self.outcome.failures.append((*pair, answer.reason))
                # A function that declines many pairs costs nothing, so it is left to finish.
                self._failures_in_a_row += bool(self._labeller.endpoint)
            else:
                self.outcome.labels += 1
                self._failures_in_a_row = 0
        return may_go_on

    @property
    def _share_done(self) -> float:
        return (self.outcome.labels + len(self.outcome.failures)) / self.outcome.pairs


def _rough(number: float) -> int:
    return int(float(f"{number:.2g}"))


def _answer(ask: Ask, pair: Pair, topic: Topic, document: Document) -> tuple[Pair, Answer]:
    return pair, ask(topic, document)


def _texts(store: Store, pair: Pair) -> tuple[Topic, Document]:
    """What an assessor would be shown."""
    topic = topics.get(store, pair[0])
    fields = user_histories.shown_fields(store, topic)
    return topic._replace(fields=fields), documents.get(store, pair[1])
