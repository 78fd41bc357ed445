// Showing a topic and a document.

import { byId, element } from "./dom.js";
import { mark } from "./highlights.js";
import { _ } from "./messages.js";

// A long text goes in blocks, which the browser lays out only as they scroll into view.
const BLOCK_LENGTH = 4000;
const MARKING_SLICE_MS = 5;
// The names that the readers give. Any other is the file's own, and stays as it is.
const FIELD_NAMES = new Map([
  ["description", _("description")],
  ["narrative", _("narrative")],
  ["history", _("history")],
]);

let marking = null;
let reached = null; // the highlight last jumped to

/** On a phone, the topic can shrink to its title. */
export function foldTopic(isFolded) {
  byId("topic").classList.toggle("folded", isFolded);
  byId("topic").scrollTop = 0;
  byId("fold-topic").setAttribute("aria-expanded", !isFolded);
}

export function showTopic(topicId, topic) {
  if (byId("topic-id").textContent !== topicId) foldTopic(false);
  byId("topic-id").textContent = topicId;
  byId("topic-id").hidden = topic.title === topicId; // a query from a log is its own id
  byId("topic-title").textContent = topic.title || topicId;
  byId("topic-fields").replaceChildren(...fieldRows(topic.fields));
}

/** With `differences`, what a near-copy adds to its twin and what it lacks are marked. */
export function showDocument(docId, shown, differences = null) {
  const isBare = !shown.title && !shown.text;
  const parts = [element("p", { className: "document-id id" }, isBare ? "" : docId)];
  if (differences?.title.length) parts.push(element("h2", { dir: "auto" }, ...markedSpans(differences.title)));
  else if (shown.title || isBare) parts.push(element("h2", { dir: "auto", className: "markable" }, (shown.title || docId).normalize()));
  if (shown.link) {
    const link = element("a", { href: shown.link, target: "_blank", rel: "noopener noreferrer" }, shown.link);
    parts.push(element("p", { className: "address" }, link));
  }
  if (shown.url && shown.url !== shown.link) parts.push(element("p", { className: "address" }, shown.url));
  if (shown.picture) parts.push(element("img", { src: shown.picture, alt: _("The item's picture"), referrerPolicy: "no-referrer" }));
  const text = element("div", { className: "text" });
  if (differences) text.append(element("p", {}, ...markedSpans(differences.text)));
  else for (const block of blocks(shown.text.normalize())) text.append(element("p", { className: "markable" }, block));
  const fields = element("dl", { className: "fields" }, ...fieldRows(shown.fields, "markable", differences?.fields));
  byId("document-body").replaceChildren(...parts, text, fields);
  byId("document").scrollTop = 0;
}

/** Mark the shown document, the start at once and the rest between frames. */
export function highlight(pattern) {
  clearTimeout(marking);
  const holders = document.querySelectorAll("#document-body .markable").values();
  const markSome = () => {
    const until = performance.now() + MARKING_SLICE_MS;
    for (let next = holders.next(); !next.done; next = holders.next()) {
      mark(next.value, pattern);
      if (performance.now() > until) return void (marking = setTimeout(markSome));
    }
  };
  markSome();
}

/** Go to the next highlight (1) or the previous one (-1). */
export function jump(direction) {
  const marks = [...document.querySelectorAll("#document-body :is(mark, ins, del)")];
  const from = marks.indexOf(reached);
  reached?.classList.remove("reached");
  reached = marks.at((from < 0 ? Math.min(direction, 0) : from + direction) % marks.length);
  reached?.classList.add("reached");
  reached?.scrollIntoView({ block: "center" });
}

/** Plain text, in which blank lines part paragraphs and lines that start with "- " are lists. */
export function prose(text) {
  return text.split(/\n\s*\n/).flatMap((paragraph) => {
    const [opening, ...entries] = paragraph.split(/^[-*•] +/m);
    const list = element("ul", { dir: "auto" }, ...entries.map((entry) => element("li", {}, entry)));
    return [...(opening.trim() ? [element("p", { dir: "auto" }, opening.trim())] : []), ...(entries.length ? [list] : [])];
  });
}

function markedSpans(spans) {
  const tags = { same: "span", added: "ins", removed: "del" };
  return spans.map(([kind, text]) => element(tags[kind], { className: kind === "removed" ? "" : "markable" }, text));
}

function fieldRows(fields, className = "", changed = {}) {
  const holding = (tag, text) => element(tag, { dir: "auto", className }, text.normalize());
  return Object.entries({ ...fields, ...changed }).flatMap(([name, value]) => {
    const label = element("dt", { className: "eyebrow" }, FIELD_NAMES.get(name) ?? name.replaceAll("_", " "));
    if (Object.hasOwn(changed, name)) return [label, element("dd", { dir: "auto" }, ...markedSpans(value))];
    const entries = Array.isArray(value) && element("ul", {});
    if (entries) for (const entry of value) entries.append(holding("li", entry));
    return [label, entries ? element("dd", {}, entries) : holding("dd", value)];
  });
}

function* blocks(text) {
  let start = 0;
  while (text.length - start > BLOCK_LENGTH) {
    const window = text.slice(start, start + BLOCK_LENGTH);
    const gap = ["\n\n", "\n", ". ", " "].map((gap) => window.lastIndexOf(gap)).find((at) => at > BLOCK_LENGTH / 4);
    // With no gap at all, cut between characters and not inside one.
    const length = gap === undefined ? BLOCK_LENGTH - /[\ud800-\udbff]$/.test(window) : gap + 1;
    yield window.slice(0, length).trim();
    start += length;
  }
  yield text.slice(start).trim();
}
