"""A client for a chat endpoint that speaks OpenAI's protocol.

The library retries a lost connection, a timeout and the statuses 408, 409, 429 and 5xx. It waits
as long as Retry-After says, up to two minutes, and otherwise backs off from half a second.
"""

import os
import threading
import time
from contextlib import suppress
from typing import Any

import msgspec
import openai
from openai.types.chat import ChatCompletionMessageParam

from workbench.errors import WorkbenchError
from workbench.labelling.replies import Answer, read_reply
from workbench.messages import Message
from workbench.records import Scale

_RETRIES = 4
_ASKS = 3  # of a model whose reply has no clear grade
_CONNECT_SECONDS = 5
_LONGEST_PAUSE = 120
_LONGEST_QUOTED = 500
_REMINDER = (
    'That reply had no clear grade. Reply with only {{"reason": "<one sentence>", "grade": '
    "<number>}}, where the number is one of {scale}."
)


class _Said(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Said
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    """The library does not check what it receives, and servers differ in what they leave out."""

    choices: list[_Choice]
    model: str | None = None
    usage: _Usage | None = None


class ChatClient:
    """Threads may share one. A fault that no other pair would escape is a WorkbenchError."""

    def __init__(self, url: str, model: str, timeout: float) -> None:
        self._url, self._model = url, model
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise WorkbenchError("OPENAI_API_KEY holds a character that no key has; set it again")
        self._temperature: float | openai.Omit = 0
        self._paused_until = self._answered_at = 0.0
        self._closed = threading.Event()
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",  # a local server needs none, but the library does
            max_retries=_RETRIES,
            timeout=openai.Timeout(timeout, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,  # documents go only to the address that was named
                event_hooks={"request": [self._wait_for_pause], "response": [self._note_pause]},
            ),
        )

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def require_reachable(self) -> None:
        """Without this, a wrong address would be retried like a server that is restarting."""
        try:
            with suppress(openai.APIStatusError):
                self._client.get("/models", cast_to=bytes, options={"max_retries": 0})
        except openai.APIConnectionError as error:
            raise WorkbenchError(
                "{url} cannot be reached ({cause}); check the address, and that its server is up",
                url=self._url,
                cause=self._cause(error),
            ) from None

    def ask(self, prompt: str, scale: Scale) -> Answer:
        messages: list[ChatCompletionMessageParam] = [{"role": "user", "content": prompt}]
        input_tokens = output_tokens = 0
        for _ in range(_ASKS):
            try:
                completion = self._complete(messages)
            except (openai.APIError, msgspec.DecodeError) as error:
                failure = Message("The request failed: {cause}", cause=self._cause(error))
                answer = Answer(None, failure)
                if isinstance(error, openai.APIError):  # the library has retried it already
                    break
                continue
            usage = completion.usage or _Usage()
            input_tokens += usage.prompt_tokens or 0
            output_tokens += usage.completion_tokens or 0
            choice = completion.choices[0] if completion.choices else _Choice(_Said())
            answer = self._answer(choice, scale)._replace(version=completion.model or self._model)
            if answer.grade is not None:
                break
            # At temperature 0, the same question would only bring the same reply.
            messages[1:] = [
                {"role": "assistant", "content": self._quoted(choice.message.content or "...")},
                {"role": "user", "content": _REMINDER.format(scale=scale)},
            ]
        return answer._replace(input_tokens=input_tokens, output_tokens=output_tokens)

    def _answer(self, choice: _Choice, scale: Scale) -> Answer:
        reply = self._without_key(choice.message.content or "")
        if choice.finish_reason in ("length", "content_filter"):
            return Answer(None, Message("The reply was cut off: {text}", text=self._quoted(reply)))
        unclear = Message("The reply has no clear grade: {text}", text=self._quoted(reply))
        return read_reply(reply, scale) or Answer(None, unclear)

    def _complete(self, messages: list[ChatCompletionMessageParam]) -> _Completion:
        while True:
            asked_at, temperature = time.monotonic(), self._temperature
            try:
                response = self._client.chat.completions.with_raw_response.create(
                    model=self._model, messages=messages, temperature=temperature
                )
            except openai.APIStatusError as error:
                if error.param == "temperature" and temperature == 0:
                    self._temperature = openai.omit  # reasoning models accept only their own
                # A rate limit that lets other requests through will let this one through too.
                elif error.status_code != 429 or self._answered_at < asked_at:
                    raise self._as_fatal(error) or error from None
            else:
                self._answered_at = time.monotonic()
                return msgspec.json.decode(response.content, type=_Completion)

    def _as_fatal(self, error: openai.APIStatusError) -> WorkbenchError | None:
        match error.status_code:
            case 403 if self._answered_at:  # the key works, so it is this text that is refused
                return None
            case 401 | 403:
                remedy = Message("set OPENAI_API_KEY to a key that may use this model")
            case 402 | 429:
                remedy = Message("check the account's limits, or try again later")
            case status if status < 400 or status in (404, 405):
                remedy = Message("check the model's name, and the address, which often ends in /v1")
            case _:
                return None
        return WorkbenchError(
            "{url} refused the request ({cause}); {remedy}",
            url=self._url,
            cause=self._cause(error),
            remedy=remedy,
        )

    def _note_pause(self, response: Any) -> None:
        """The library would hold back only the refused request, while the others kept asking."""
        if response.status_code in (429, 503):
            with suppress(ValueError):
                seconds = float(response.headers.get("retry-after", ""))
                self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def _wait_for_pause(self, _request: Any) -> None:
        while (seconds := self._paused_until - time.monotonic()) > 0:
            if seconds > _LONGEST_PAUSE or self._closed.wait(seconds):
                raise WorkbenchError(
                    "{url} asks for a pause of {seconds:,.0f} seconds; try again after that",
                    url=self._url,
                    seconds=seconds,
                )

    def _cause(self, error: Exception) -> str:
        if isinstance(error, openai.APIStatusError):
            body = error.body
            detail = body.get("message", body.get("detail")) if isinstance(body, dict) else body
            return self._quoted(f"{error.status_code} {detail or error.response.reason_phrase}")
        return self._quoted(str(error.__cause__ or "") or str(error))

    def _quoted(self, text: str) -> str:
        return " ".join(self._without_key(text).split())[:_LONGEST_QUOTED]

    def _without_key(self, text: str) -> str:
        """Some servers repeat the key in their errors. A dummy key, such as "x", is left alone."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text
