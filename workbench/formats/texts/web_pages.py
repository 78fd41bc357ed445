"""A web page as a title and readable paragraphs."""

import re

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

    reader = _PageReader()
    # A target gets the text without a tree, so no page is nested too deeply.
    parser = etree.HTMLParser(target=reader, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(page.replace("\0", "").encode() + b"\n")
    parser.close()
    return " ".join("".join(reader.title).split()), "\n\n".join(reader.paragraphs)


class _PageReader:
    def __init__(self) -> None:
        self.title: list[str] = []
        self.paragraphs: list[str] = []
        self._pieces: list[str] = []
        self._hidden = 0
        self._in_title = self._in_pre = False

    def start(self, tag: str, _: object) -> None:
        self._cross(tag, entering=True)

    def end(self, tag: str) -> None:
        self._cross(tag, entering=False)

    def data(self, text: str) -> None:
        if not self._hidden:
            (self.title if self._in_title else self._pieces).append(text)

    def close(self) -> None:
        self._end_paragraph()

    def _cross(self, tag: str, entering: bool) -> None:
        if tag in _HIDDEN:
            self._hidden += 1 if entering else -1
        elif tag == "title":
            self._in_title = entering
        elif tag in ("td", "th"):
            self._pieces.append(" ")
        elif _BLOCKS.fullmatch(tag):
            self._end_paragraph()
            self._in_pre = entering if tag == "pre" else self._in_pre

    def _end_paragraph(self) -> None:
        text = "".join(self._pieces)
        self._pieces.clear()
        if text.strip():
            self.paragraphs.append(text.strip("\r\n") if self._in_pre else " ".join(text.split()))
