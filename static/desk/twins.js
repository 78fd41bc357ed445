// Near-copies. An item's `twin` is the one that the assessor saw before it, as the server last said.

import { get, post, Refusal } from "./api.js";
import { byId } from "./dom.js";
import { _, ngettext } from "./messages.js";
import { idsOf } from "./pairs.js";
import { describe } from "./scale.js";

const SEARCH_AGAIN_MS = 10_000;
const REST_TIMES = 10; // how much longer the server is left alone than its last search took

const searchDueAt = new Map(); // by topic

/** Have the server search a topic, whose pool may have grown. Nothing waits for this. */
export async function searchForTwins(topicId, onFirstSearch) {
  const [began, dueAt] = [Date.now(), searchDueAt.get(topicId)];
  if (topicId === undefined || began < dueAt) return;
  searchDueAt.set(topicId, Infinity);
  try {
    const { found } = await post("near-copies", { topic_id: topicId });
    if (found && !dueAt) onFirstSearch();
  } finally {
    searchDueAt.set(topicId, Date.now() + Math.max(SEARCH_AGAIN_MS, REST_TIMES * (Date.now() - began)));
  }
}

export const lacksDifferences = (item) => item.twin && item.compared?.twinId !== item.twin.doc_id;

export async function loadDifferences(item) {
  const twinId = item.twin.doc_id;
  const reply = await get("differences", { ...idsOf(item), twin_id: twinId }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  item.compared = { twinId, differences: reply?.differences };
}

/** Say what the assessor gave the item's twin, if anything, and return the differences to mark. */
export function showTwin(item, answerTo) {
  const differences = item?.twin && !lacksDifferences(item) && item.compared.differences;
  const answer = differences && answerTo({ topic_id: item.topic_id, ...item.twin });
  byId("twin").hidden = !answer;
  if (!answer) return null;
  const count = countOf(differences);
  byId("twin-answer").textContent = describe(answer);
  byId("twin-differences").textContent = count
    ? ngettext("{count:,} difference is marked.", "{count:,} differences are marked.", count)
    : _("No word differs.");
  return differences;
}

/** Words that replace others are one difference. */
function countOf({ title, text, fields }) {
  const starts = (spans) => spans.filter(([kind], at) => kind !== "same" && (spans[at - 1]?.[0] ?? "same") === "same");
  return [title, text, ...Object.values(fields)].flatMap(starts).length;
}
