// Building elements. Text only ever goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Connect buttons by their ids. One that is marked data-once takes a double click as one click. */
export function onClicks(listeners) {
  for (const [id, listener] of Object.entries(listeners)) {
    byId(id).addEventListener("click", (event) => (event.detail < 2 || !("once" in byId(id).dataset)) && listener());
  }
}

/** Say above the document what has changed, or with no text clear that. */
export function showNews(text = "") {
  Object.assign(byId("news"), { textContent: text, hidden: !text });
}

/** Tell a screen reader what has just happened. */
export function announce(text) {
  byId("announcer").textContent = text;
}
