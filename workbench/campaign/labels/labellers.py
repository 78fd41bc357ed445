"""The two things that can label a pair: a chat endpoint, and a Python function."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import NamedTuple

from workbench.campaign.db.settings import Settings
from workbench.campaign.labels.requests import Endpoint
from workbench.labelling.prompts import Prompt
from workbench.labelling.replies import Answer, grade_on, read_reply
from workbench.messages import Message, quoted
from workbench.records import Document, Scale, Topic

Ask = Callable[[Topic, Document], Answer]
LabelFunction = Callable[[Topic, Document], object]


class Labeller(NamedTuple):
    name: str  # of its set of labels
    scale: Scale
    parallel: int
    connect: Callable[[], AbstractContextManager[Ask]]
    endpoint: Endpoint | None = None
    prompt: Prompt | None = None


def at_endpoint(endpoint: Endpoint, settings: Settings) -> Labeller:
    """The prompt's hash is part of the name, so a changed prompt gives a separate set."""
    scale = settings.scale
    prompt = Prompt.of(endpoint.template, scale, settings.guidelines)

    @contextmanager
    def connect() -> Iterator[Ask]:
        from workbench.labelling.endpoint import ChatClient  # its library takes a second to load

        def ask(topic: Topic, document: Document) -> Answer:
            text, is_cut = prompt.for_pair(topic, document, endpoint.max_characters)
            answer = client.ask(text, scale)
            return answer._replace(cut_at=endpoint.max_characters) if is_cut else answer

        with closing(ChatClient(endpoint.url, endpoint.model, endpoint.timeout)) as client:
            client.require_reachable()
            yield ask

    name = f"{endpoint.model}@{prompt.hash}"
    return Labeller(name, scale, endpoint.parallel, connect, endpoint, prompt)


def of_function(function: LabelFunction, name: str, scale: Scale, parallel: int = 1) -> Labeller:
    """The function returns a grade, a grade and a reason, or a model's reply as text."""

    def ask(topic: Topic, document: Document) -> Answer:
        result = function(topic, document)
        if isinstance(result, str) and (answer := read_reply(result, scale)):
            return answer
        value, reason = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
        value = value.item() if hasattr(value, "item") else value  # numpy's and torch's numbers
        if (grade := grade_on(scale, int(value) if isinstance(value, bool) else value)) is None:
            reason = Message("{value} is no grade of the scale.", value=quoted(str(value)))
        return Answer(grade, str(reason))

    parallel = Endpoint.option_named("parallel").checked(parallel)
    return Labeller(name, scale, parallel, lambda: nullcontext(ask))
