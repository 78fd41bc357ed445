"""Filling in the coordinator's forms without a browser."""

import io
import time
from urllib.parse import parse_qsl, urlsplit

from lxml import html


def run_text(tag, *documents, topic="t1"):
    return "".join(f"{topic} Q0 {d} {rank} {-rank} {tag}\n" for rank, d in enumerate(documents, 1))


def parts(files):
    """{name: text or bytes} as the files of a multipart form."""
    return [
        (io.BytesIO(content.encode() if isinstance(content, str) else content), name)
        for name, content in files.items()
    ]


def text_of(reply):
    return " ".join(html.fromstring(reply.text).find(".//main").text_content().split())


def form_of(reply, path):
    """What a browser would send from the form at this XPath, as lists of values by name."""
    (form,) = html.fromstring(reply.text).xpath(path)
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value)
    return values


def query_of(reply):
    assert reply.status_code == 303, reply.text
    return dict(parse_qsl(urlsplit(reply.location).query))


def send(who, kind, files, teams=None):
    """Upload files. Returns the fields that name the upload."""
    data = {"kind": kind, "files": parts(files), "teams": parts(teams or {})}
    return query_of(who.post("/upload", data=data, content_type="multipart/form-data"))


def finished(who, job):
    deadline = time.monotonic() + 60
    while (state := who.get("/api/job", query_string=job).json)["state"] == "running":
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return state["state"], state["report"]


def import_sent(who, upload, **choices):
    return finished(who, query_of(who.post("/upload/review", data=upload | choices)))


def upload(who, kind, files, teams=None, **choices):
    return import_sent(who, send(who, kind, files, teams), **choices)
