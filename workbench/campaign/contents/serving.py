"""The address at which people reach a served campaign."""

from workbench.campaign.contents import edit_settings
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.messages import Message, Remedy

LOOPBACK = "127.0.0.1"


def prepare(store: Store, host: str, url: str | None) -> list[Message]:
    """Check that people can be sent to `host`, and remember any public URL. Returns warnings."""
    public_url = store.settings.public_url if url is None else url
    is_local = host in (LOOPBACK, "localhost")
    if not (is_local or public_url):
        raise WorkbenchError(
            "serving to a network needs the address that people will use; {remedy}",
            remedy=Remedy("give a url like https://example.org/judging"),
        )
    if url is not None:
        edit_settings.change(store, public_url=url)
    if is_local or public_url.lower().startswith("https:"):
        return []
    return [Message("Without https, others on this network can read sign-in links and judgments.")]
