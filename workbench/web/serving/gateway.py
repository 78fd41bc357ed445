"""Which process answers a request. Judging stays with the server, and the rest is the worker's."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from werkzeug.exceptions import HTTPException
from werkzeug.wsgi import ClosingIterator

from workbench.campaign.contents.people import Role
from workbench.errors import StorageError, WorkbenchError
from workbench.web.serving import forwarding
from workbench.web.serving.channels import Threads
from workbench.web.serving.worker import Worker
from workbench.web.support.access import rule_of, signed_in
from workbench.web.support.connections import current_store

# The server keeps what an assessor may open, but for these two exceptions.
_SLOW = {"overview.home", "desk.own_judgments", "judging_api.search_for_near_copies"}
_ADJUDICATION = {"disputes.dispute", "disputes.save_decision"}


class Gateway:
    """A WSGI application, which `threads` call."""

    def __init__(self, app: Flask, worker: Worker, threads: Threads) -> None:
        self._app, self._worker, self._threads = app, worker, threads
        judging = {
            name for name, view in app.view_functions.items() if Role.ASSESSOR in rule_of(view)
        }
        self._kept = judging - _SLOW | _ADJUDICATION
        # With these, a save is routed once rather than twice.
        self._kept_addresses = {
            (method, rule.rule)
            for rule in app.url_map.iter_rules()
            for method in rule.methods or ()
            if rule.endpoint in self._kept and not rule.arguments
        }

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        address = environ["REQUEST_METHOD"], environ["PATH_INFO"]
        if address in self._kept_addresses or not self._is_for_the_worker(environ):
            return self._app(environ, start_response)
        with ExitStack() as stack:
            stack.enter_context(self._threads.one_more())
            call = stack.enter_context(closing(self._worker.call("request")))
            try:
                pieces = forwarding.forward(call, environ, start_response)
            except EOFError:
                return self._worker_stopped(environ, start_response)
            return ClosingIterator(pieces, stack.pop_all().close)

    def _is_for_the_worker(self, environ: WSGIEnvironment) -> bool:
        """Whatever is going to be refused stays here, so a stranger never reaches the worker."""
        try:
            endpoint, _ = self._app.url_map.bind_to_environ(environ).match()
            if endpoint in self._kept:
                return False
            with self._app.request_context(dict(environ)):
                self._app.preprocess_request()
                environ["wsgi.input"].read(0)  # this raises if the body was refused
                current_store().file.require_in_place()
                person = signed_in()
        except (HTTPException, WorkbenchError):
            return False
        # For anybody else, the home page is only the way to the desk or to signing in.
        return endpoint != "overview.home" or bool(person and person.role == Role.COORDINATOR)

    def _worker_stopped(
        self, environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterable[bytes]:
        error = StorageError(
            "the work on this was cut short, perhaps for lack of memory; judging goes on, so see "
            "whether it took effect, and otherwise try again"
        )
        with self._app.request_context(environ):
            response = self._app.finalize_request(self._app.handle_user_exception(error))
        return response(environ, start_response)
