// Loading pairs. An item is a pair's ids with, once loaded, its `document` and `judgment`.

import { get } from "./api.js";

const topics = new Map(); // from id to {version, title, fields}, which all its items share

export const keyOf = (pair) => `${pair.topic_id}\t${pair.doc_id}`;

export const idsOf = (pair) => ({ topic_id: pair.topic_id, doc_id: pair.doc_id });

/** The same object for as long as the topic's text stays the same. */
export const topicOf = (item) => topics.get(item.topic_id);

export function isSameJudgment(one, other) {
  const text = (judgment) => JSON.stringify(["assessor", "grade", "cannot_judge", "note", "evidence"].map((name) => judgment?.[name]));
  return text(one) === text(other);
}

/** What the server now says of a pair. The document is fetched only once. */
export async function fetchPair(item, path = "pair") {
  const reply = await get(path, { ...idsOf(item), text: item.document ? "no" : "yes" });
  if (topicOf(item)?.version !== reply.topic_version) topics.set(item.topic_id, { ...reply.topic, version: reply.topic_version });
  if (reply.document?.picture) Object.assign(new Image(), { referrerPolicy: "no-referrer", src: reply.document.picture });
  return reply;
}

export async function loadDocument(item) {
  item.document ??= (await fetchPair(item)).document;
}
