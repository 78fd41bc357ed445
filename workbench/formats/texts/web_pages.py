"""A web page as a title and readable paragraphs."""

import re
from collections import Counter
from types import SimpleNamespace

_HIDDEN = {"script", "style", "noscript", "template", "svg", "select", "iframe", "object"}
_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|br|caption|center|d[dlt]|details|div|fieldset"
    "|figcaption|figure|footer|form|h[1-6r]|header|li|main|nav|[ou]l|p|pre|section|summary|table|tr"
)


def is_web_page(head: str) -> bool:
    return bool(re.match(r"\s*(<\?xml[^<>]*>\s*)?<(!doctype\s+html|html)\b", head, re.I))


def read_page(page: str) -> tuple[str, str]:
    """The title and the text."""
    from lxml import etree  # slow to import, and most collections have no use for it

    title: list[str] = []
    pieces: list[str] = []
    paragraphs, inside = [], Counter[str]()

    def cross(tag: str, step: int) -> None:
        if tag in ("td", "th"):
            pieces.append(" ")
        elif _BLOCKS.fullmatch(tag):
            text = "".join(pieces)
            paragraphs.append(text.strip("\r\n") if inside["pre"] else " ".join(text.split()))
            pieces.clear()
        inside["hidden" if tag in _HIDDEN else tag] += step

    def keep(text: str) -> None:
        if not inside["hidden"]:
            (title if inside["title"] else pieces).append(text)

    # A target gets the text without a tree, so no page is nested too deeply.
    target = SimpleNamespace(
        start=lambda tag, _: cross(tag, 1),
        end=lambda tag: cross(tag, -1),
        data=keep,
        close=lambda: cross("p", 0),
    )
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    parser.feed(page.replace("\0", "").encode() + b"\n")
    parser.close()
    return " ".join("".join(title).split()), "\n\n".join(filter(str.strip, paragraphs))
