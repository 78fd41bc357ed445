"""The gettext catalogues, one .po file for each language, compiled in memory when first used."""

import re
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel import Locale
from babel.messages import Catalog
from babel.messages import Message as Entry
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from workbench.messages import Message

FOLDER = Path(__file__).parents[2] / "translations"
ENGLISH = "en"
LANGUAGES = [ENGLISH, *sorted({path.stem for path in FOLDER.glob("*.po")} - {ENGLISH})]
# The context of entries for a recommender campaign, where swapping words would not do. They are
# all that English's catalogue holds.
RECOMMENDER = "recommender"
# Its translation is that language's own list of the words that a recommender campaign swaps. A #
# there stands for a field, for languages that count people and things with different words.
_SWAPS = Message(
    "topic=user, topics=users, document=item, documents=items, a document=an item, "
    "in topic=for user, in this topic=for this user, in each topic=for each user, "
    "topic or user=user, document or item=item"
)
_FIELD = r"\{[^{}]*\}"
_COUNTS_OF_EVERY_FORM = range(200)


@cache
def own_name(language: str) -> str:
    return Locale.parse(language).display_name or language


@cache
def read(language: str) -> Catalog:
    with (FOLDER / f"{language}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


class _ForRecommender(NullTranslations):
    """Says user and item. Only templates pass through here, so users' own text stays as it is."""

    def __init__(self, usual: NullTranslations) -> None:
        super().__init__()
        self._usual = usual
        self._swaps = dict(swap.split("=") for swap in usual.gettext(_SWAPS).split(", "))
        longest_first = "|".join(map(re.escape, sorted(self._swaps, key=len, reverse=True)))
        phrases = longest_first.replace(re.escape("#"), _FIELD)
        # Fields are passed over. Only Latin letters prolong a word, since particles join others.
        self._words = re.compile(rf"(?i){_FIELD}|(?<![a-z])(?:{phrases})(?![a-z])")

    def gettext(self, message: str) -> str:
        own = self._usual.pgettext(RECOMMENDER, message)
        return own if own != message else self._words.sub(self._swap, self._usual.gettext(message))

    def ngettext(self, singular: str, plural: str, count: int) -> str:
        return self._words.sub(self._swap, self._usual.ngettext(singular, plural, count))

    def _swap(self, found: re.Match[str]) -> str:
        if not (word := self._swaps.get(re.sub(_FIELD, "#", found[0]).lower())):
            return found[0]
        word = word.replace("#", "{}").format(*re.findall(_FIELD, found[0]))
        return word.capitalize() if found[0][0].isupper() else word


@cache
def translations(language: str, context: str | None = None) -> NullTranslations:
    if context:
        return _ForRecommender(translations(language))
    compiled = BytesIO()
    write_mo(compiled, read(language))
    compiled.seek(0)
    return GNUTranslations(compiled)


def is_for_scripts(entry: Entry) -> bool:
    return any(path.endswith(".js") for path, _ in entry.locations)


@cache
def for_scripts(language: str, context: str | None = None) -> dict[str, str | dict[str, str]]:
    """What static/desk/messages.js reads. Plural forms go by their names in Intl.PluralRules."""
    words = translations(language, context)
    counts = {Locale.parse(language).plural_form(count): count for count in _COUNTS_OF_EVERY_FORM}
    texts: dict[str, str | dict[str, str]] = {}
    for entry in filter(is_for_scripts, read(language)):
        if isinstance(entry.id, str):
            texts[entry.id] = words.gettext(entry.id)
        else:
            one, other = entry.id
            texts[one] = {form: words.ngettext(one, other, n) for form, n in counts.items()}
    return texts
