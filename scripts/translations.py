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
SOURCES = ["templates/**/*.html", "static/**/*.js", "workbench/**/*.py"]
_COMMANDS = "workbench/cli/"  # which speak only English
_SEARCH_WORD = re.compile(r"\b(topic|document)s?\b(?![^{]*\})", re.IGNORECASE)


def found_in(pattern: str) -> Iterator[tuple[str, MessageId]]:
    """Each message with its file."""
    for path in sorted(ROOT.glob(pattern)):
        text = path.read_text(encoding="utf-8")
        name = path.relative_to(ROOT).as_posix()
        if name.startswith(_COMMANDS):
            continue
        read = {".html": in_template, ".js": in_script, ".py": in_python}[path.suffix]
        for message in read(text):
            yield name, message


def wanted(language: str) -> Catalog:
    """The entries that a language's catalogue must have, with no translations."""
    catalog, is_english = Catalog(), language == catalogues.ENGLISH
    held = catalogues.read(language) if language in catalogues.LANGUAGES else Catalog()
    for source in SOURCES:
        for path, message in found_in(source):
            places = [(path, 0)]
            if not is_english:
                catalog.add(message, locations=places)
            # A page is sent the scripts' messages that its catalogue lists, so English lists these.
            is_sent = is_english and path.endswith(".js") and _SEARCH_WORD.search("".join(message))
            if is_sent or held.get(message, catalogues.RECOMMENDER):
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
