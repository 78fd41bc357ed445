"""Topics and documents as the API gives them."""

from typing import Any
from urllib.parse import quote

from flask import request, url_for

from workbench.campaign.contents import documents, pictures, topics
from workbench.campaign.contents.edit_settings import is_web_link
from workbench.campaign.db.settings import Settings
from workbench.campaign.ingest import user_histories
from workbench.campaign.judging import desk
from workbench.campaign.state.store import Store
from workbench.records import Document, Pair


def texts_json(store: Store, pair: Pair) -> dict[str, Any]:
    """With `text=no` the document is left out, for a page that only checks for changes."""
    # The version is read first, so that it is never newer than the text that it comes with.
    texts = {
        "topic_version": desk.topic_version(store, pair[0]),
        "topic": topic_json(store, pair[0]),
    }
    if request.args.get("text") == "no":
        return texts
    return texts | {"document": document_json(documents.get(store, pair[1]), store.settings)}


def topic_json(store: Store, topic_id: str) -> dict[str, Any]:
    topic = topics.get(store, topic_id)
    return {"title": topic.title, "fields": user_histories.shown_fields(store, topic)}


def document_json(document: Document, settings: Settings) -> dict[str, Any]:
    """`link` and `picture` are safe to use as addresses; `url` is only text."""
    pattern = settings.document_url
    by_pattern = pattern and pattern.replace("{id}", quote(document.id, safe=""))
    picture = pictures.web_address(document, settings)
    if pictures.file_of(document, settings):
        picture = url_for("desk.picture", doc_id=document.id)
    return {
        "title": document.title,
        "text": document.text,
        "url": document.url,
        "fields": dict(document.fields),
        "link": document.url if is_web_link(document.url) else by_pattern or None,
        "picture": picture,
    }
