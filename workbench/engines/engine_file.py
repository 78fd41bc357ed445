"""The TOML file that describes a search engine, and what is usual for each kind of engine."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from workbench.errors import InputError
from workbench.formats.io.source import read_bytes
from workbench.messages import Message


class EngineFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The settings as written: `${NAME}` has not been replaced, so they hold no secret from it."""

    kind: Literal["opensearch", "elasticsearch", "solr", "json"]
    url: str
    body: str = ""
    headers: dict[str, str] = {}
    # JMESPath expressions. `hits` and `partial` start from the reply, the others from one hit.
    hits: str = ""
    id: str = "id"
    fields: str = "@"  # with none, only ids are read
    partial: str = "`false`"
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 30  # seconds
    rate: Annotated[float, Meta(ge=0.01)] | None = None  # queries a second


_OPENSEARCH = {
    "hits": "hits.hits",
    "id": "_id",
    "fields": "_source",
    # Each of these comes with status 200. A pattern that matches no index searches no shard.
    "partial": (
        "(timed_out && 'timed_out') || (terminated_early && 'terminated_early')"
        " || ((_shards.successful < _shards.total || _shards.failed > `0` || _shards.total == `0`)"
        " && {_shards: _shards})"
        " || ((_clusters.successful < _clusters.total) && {_clusters: _clusters})"
    ),
}
_SOLR = {
    "hits": "response.docs",
    "partial": "responseHeader.partialResults && 'partialResults'",
}
_DEFAULTS = {"opensearch": _OPENSEARCH, "elasticsearch": _OPENSEARCH, "solr": _SOLR}


def read_engine_file(path: Path) -> EngineFile:
    try:
        given = tomllib.loads(read_bytes(path).decode())
        return msgspec.convert(_DEFAULTS.get(str(given.get("kind")), {}) | given, EngineFile)
    except tomllib.TOMLDecodeError as error:
        what = Message("this is not valid TOML ({reason})", reason=str(error))
        remedy = Message("write each setting as name = 'value'")
    except msgspec.ValidationError as error:
        what = Message("a setting is wrong ({reason})", reason=str(error).replace("$.", ""))
        remedy = Message(
            "the kinds are opensearch, elasticsearch, solr and json, and the settings are {names}",
            names=", ".join(EngineFile.__struct_fields__),
        )
    raise InputError.at(path, None, what, remedy)
