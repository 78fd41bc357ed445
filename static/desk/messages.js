// Text in the page's language. Templates are literals, for scripts/extract_messages.py to find.

const translations = JSON.parse(document.getElementById("messages").textContent);
const language = document.documentElement.lang;
const FIELD = /(\{\w+(?::,)?\})/;

/** As in `_("Last: {answer}", { answer })`. A field written {count:,} groups a number's digits. */
export const _ = (template, values) => _nodes(template, values).join("");

/** The same where a value is an element: the pieces, to append. */
export const _nodes = (template, values) => filled(translations[template] ?? template, values);

/** The templates may hold {count:,}. */
export function ngettext(singular, plural, count, values) {
  const translated = translations[singular]?.[new Intl.PluralRules(language).select(count)];
  return filled(translated ?? (count === 1 ? singular : plural), { ...values, count }).join("");
}

/** As in: 1,200 pairs. */
export const counted = (count, noun) => ngettext(`{count:,} ${noun}`, `{count:,} ${noun}s`, count);

function filled(template, values) {
  return template.split(FIELD).map((piece, at) => {
    if (at % 2 === 0) return piece;
    const [name, grouped] = piece.slice(1, -1).split(":");
    return grouped ? values[name].toLocaleString("en") : values[name];
  });
}
