"""A real OpenSearch on this machine, for the tests and the benchmark."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import urllib3

_START_SECONDS = 180
_SETTINGS = {
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "http.port": "0",  # any free port
    "transport.port": "0",
    "node.portsfile": "true",
    "cluster.routing.allocation.disk.threshold_enabled": "false",
}


def find_home() -> Path | None:
    """The folder of the `opensearch` that is on the PATH."""
    program = shutil.which("opensearch")
    return Path(program).resolve().parent.parent if program else None


@contextmanager
def running(home: Path) -> Iterator[str]:
    """Start an empty node, and give its URL. Its data and logs are in a temporary folder."""
    (home / "plugins").mkdir(exist_ok=True)  # it must exist, and conda-forge's package lacks it
    # OpenSearch refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(home / "config", folder / "config")
        (folder / "logs").mkdir()
        if user:
            for path in [folder, *folder.rglob("*")]:
                shutil.chown(path, user)
        (folder / "config/jvm.options").write_text(_jvm_options(home))
        settings = _SETTINGS | {"path.data": f"{name}/data", "path.logs": f"{name}/logs"}
        command = [f"{home}/bin/opensearch", *(f"-E{key}={v}" for key, v in settings.items())]
        variables = {"OPENSEARCH_PATH_CONF": f"{name}/config", "OPENSEARCH_TMPDIR": name}
        with (folder / "output").open("w") as output:
            process = subprocess.Popen(
                command,
                env=os.environ | variables,
                user=user,
                cwd=name,
                stdout=output,
                stderr=output,
            )
        try:
            yield _wait_for_url(process, folder)
        finally:
            process.kill()
            process.wait()


def _jvm_options(home: Path) -> str:
    """The package's own options, with a small heap and no log in the package's folder."""
    lines = (home / "config/jvm.options").read_text().splitlines()
    kept = [line for line in lines if "logs/" not in line and not line.startswith("-Xm")]
    return "\n".join([*kept, "-Xms512m", "-Xmx512m"])


def _wait_for_url(process: subprocess.Popen[bytes], folder: Path) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while "] started" not in (output := (folder / "output").read_text()):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"OpenSearch did not start:\n{output}")
        time.sleep(0.2)
    return f"http://{(folder / 'logs/http.ports').read_text().split()[0]}"


def call(method: str, url: str, body: object = None) -> Any:
    reply = urllib3.request(method, url, json=body, timeout=120)
    if reply.status >= 300:
        raise RuntimeError(reply.data.decode())
    return reply.json()


def index(url: str, documents: list[dict[str, Any]], definition: object) -> None:
    """Make the index at `url` from documents that each have an `_id`."""
    call("PUT", url, definition)
    lines = []
    for document in documents:
        source = {name: value for name, value in document.items() if name != "_id"}
        lines += [json.dumps({"index": {"_id": document["_id"]}}), json.dumps(source)]
    headers = {"Content-Type": "application/x-ndjson"}
    body = "\n".join([*lines, ""])
    reply = urllib3.request("POST", f"{url}/_bulk?refresh", body=body, headers=headers, timeout=120)
    if reply.json()["errors"]:
        raise RuntimeError(reply.data.decode()[:1000])


def json_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def multi_match(query: str) -> dict[str, Any]:
    return {"query": {"multi_match": {"query": query, "fields": ["title", "text"]}}}


def engine_file(url: str) -> str:
    return f"kind = 'opensearch'\nurl = '{url}'\nbody = '{json.dumps(multi_match('{query}'))}'\n"


def rank_eval_request(index_name: str, queries: Path, qrels: Path) -> dict[str, Any]:
    """For nDCG@10 of `multi_match`, from files in BEIR's layout."""
    ratings = defaultdict(list)
    for topic_id, doc_id, grade in map(str.split, qrels.read_text().splitlines()[1:]):
        ratings[topic_id].append({"_index": index_name, "_id": doc_id, "rating": int(grade)})
    requests = [
        {"id": one["_id"], "request": multi_match(one["text"]), "ratings": ratings[one["_id"]]}
        for one in json_lines(queries)
    ]
    return {"requests": requests, "metric": {"dcg": {"k": 10, "normalize": True}}}
