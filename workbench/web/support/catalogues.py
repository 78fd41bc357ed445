"""The gettext catalogues, one .po file for each language, compiled in memory when first used."""

from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel import Locale
from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

FOLDER = Path(__file__).parents[2] / "translations"
ENGLISH = "en"
LANGUAGES = [ENGLISH, *sorted({path.stem for path in FOLDER.glob("*.po")} - {ENGLISH})]
# The context of the entries that say user and item. They are all that English's catalogue holds.
RECOMMENDER = "recommender"
_COUNTS_OF_EVERY_FORM = range(200)


@cache
def own_name(language: str) -> str:
    return Locale.parse(language).display_name or language


@cache
def read(language: str) -> Catalog:
    with (FOLDER / f"{language}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


@cache
def translations(language: str, context: str | None = None) -> NullTranslations:
    """An entry in `context` takes the place of the ordinary one."""
    chosen = Catalog(locale=language)
    for wanted in (None, context):
        for entry in read(language):
            if entry.id and entry.context == wanted and not entry.fuzzy:
                chosen.delete(entry.id[0] if entry.pluralizable else entry.id)
                chosen.add(entry.id, entry.string)
    compiled = BytesIO()
    write_mo(compiled, chosen)
    compiled.seek(0)
    return GNUTranslations(compiled)


def is_for_scripts(entry: Message) -> bool:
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
