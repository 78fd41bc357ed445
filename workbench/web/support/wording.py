"""Remedies as the pages word them, where a page or a control can be named."""

from workbench.messages import Message, Wording
from workbench.web.support.languages import current_translations

_REMEDIES = {
    "draw one": Message("draw one on the Pool page"),
    "put it back": Message("put it back on the Pool page"),
    "add some runs": Message("add some on the Upload page"),
    "add the text": Message("add it on the Upload page"),
    "add the pooled documents": Message("add them on the Upload page"),
    "choose to replace texts": Message("use “Replace texts” to take the new text"),
    "import again, and choose to replace texts": Message(
        "import again with “Replace texts” to take this one"
    ),
    "export its qrels, or import them as judgments": Message(
        "download its qrels, or import them on the Upload page"
    ),
    "choose its column, or none for the run's": Message("choose its column, or None for the run's"),
}
worded = Wording(_REMEDIES, current_translations)
