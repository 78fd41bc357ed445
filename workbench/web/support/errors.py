"""Errors as JSON for the API, and as ordinary pages everywhere else."""

from flask import Flask, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, SecurityError

from workbench.errors import ConflictError, NotFoundError, StorageError, WorkbenchError
from workbench.messages import Message
from workbench.web.support.sent_files import size_limit
from workbench.web.support.wording import worded

_WRONG_HOST = Message("This server does not answer to that name; start it with its public URL.")
# In place of Werkzeug's own descriptions, which cannot be translated.
_USUAL_CAUSES = {
    400: Message("The request lacks something that it needs. Open the page afresh, and try again."),
    404: Message("There is nothing at this address. Check its spelling."),
    405: Message("This address does not take that kind of request."),
    500: Message(
        "The server met a fault of its own. Try again, and tell the coordinator if it recurs."
    ),
}
_HEADINGS = {
    403: Message("Not open to you"),
    404: Message("Not found"),
    503: Message("Unavailable for now"),
}


def install(app: Flask) -> None:
    app.register_error_handler(WorkbenchError, _own_error)
    app.register_error_handler(HTTPException, _http_error)


def _own_error(error: WorkbenchError) -> ResponseReturnValue:
    status = {NotFoundError: 404, ConflictError: 409, StorageError: 503}.get(type(error), 400)
    return _reply(status, error.message)


def _http_error(error: HTTPException) -> ResponseReturnValue:
    if isinstance(error, SecurityError):
        return f"{worded(_WRONG_HOST)}\n", 400, {"Content-Type": "text/plain"}
    if error.code == 413:
        return _reply(413, size_limit())
    status = error.code or 500
    if isinstance(error.description, Message):
        return _reply(status, error.description)
    return _reply(status, _USUAL_CAUSES.get(status) or error.description or error.name)


def _reply(status: int, message: str) -> ResponseReturnValue:
    if request.path.startswith("/api/"):
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        return jsonify(error=worded(message)), status, headers
    if status == 401:
        return render_template("errors/signed_out.html"), status
    heading = _HEADINGS.get(status, Message("That did not work"))
    return render_template("errors/page.html", heading=heading, problem=message), status
