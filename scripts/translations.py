"""Brings the catalogues in workbench/translations up to date with the code.

python -m scripts.translations       # then fill in each empty msgstr
python -m scripts.translations de    # starts a catalogue for German
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import write_po

from scripts.extract_messages import MessageId, in_python, in_script, in_template
from workbench.web.support import catalogues

ROOT = Path(__file__).parent.parent
# The sources of what an assessor sees. In a recommender campaign these say user and item.
AT_THE_DESK = [
    "templates/desk/*.html",
    "templates/practice/desk.html",
    "static/desk/*.js",
    "static/practice/*.js",
    "workbench/records.py",
    "workbench/campaign/contents/topics.py::require",
    "workbench/campaign/judging/desk.py",
    "workbench/campaign/judging/practice.py",
    "workbench/campaign/judging/preconditions.py",
    "workbench/campaign/judging/saving.py",
    "workbench/web/judging/desk.py",
    "workbench/web/judging/judging_api.py",
]
EVERYTHING = ["templates/**/*.html", "static/**/*.js", "workbench/**/*.py"]
_COMMANDS = "workbench/cli/"  # which speak only English
_SEARCH_WORD = re.compile(r"\b(topic|document)s?\b(?![^{]*\})", re.IGNORECASE)


def found_in(source: str) -> Iterator[tuple[str, MessageId]]:
    """Each message with its file, for a pattern of files or a `file::definition`."""
    pattern, _, definition = source.partition("::")
    for path in sorted(ROOT.glob(pattern)):
        text = path.read_text(encoding="utf-8")
        name = path.relative_to(ROOT).as_posix()
        if name.startswith(_COMMANDS):
            continue
        read = {".html": in_template, ".js": in_script}.get(path.suffix)
        for message in read(text) if read else in_python(text, definition):
            yield name, message


def wanted(language: str) -> Catalog:
    """The entries that a language's catalogue must have, with no translations."""
    catalog = Catalog()
    for source in AT_THE_DESK + EVERYTHING:
        for path, message in found_in(source):
            places = [(path, 0)]
            if language != catalogues.ENGLISH:
                catalog.add(message, locations=places)
            if source in AT_THE_DESK and _SEARCH_WORD.search("".join(message)):
                catalog.add(message, locations=places, context=catalogues.RECOMMENDER)
    return catalog


def update(language: str) -> None:
    is_new = language not in catalogues.LANGUAGES
    catalog = Catalog(language, fuzzy=False) if is_new else catalogues.read(language)
    catalog.update(wanted(language), no_fuzzy_matching=True, update_creation_date=False)
    with (catalogues.FOLDER / f"{language}.po").open("wb") as file:
        write_po(file, catalog, width=100, ignore_obsolete=True, include_lineno=False)


if __name__ == "__main__":
    for language in sys.argv[1:] or catalogues.LANGUAGES:
        update(language)
