// The assessor's next pairs, with their texts loaded ahead.

import { get } from "./api.js";

const LOAD_AHEAD = 24;
const RETRY_MS = 2000;
const IDLE_POLL_MS = 10_000;

export const keyOf = (pair) => `${pair.topic_id}\t${pair.doc_id}`;

/** Fill in an item's `topic`, `document` and `judgment`. */
export async function load(item, path = "pair") {
  if (item.document) return;
  const loaded = await get(path, { topic_id: item.topic_id, doc_id: item.doc_id });
  Object.assign(item, { ...loaded, judgment: item.judgment === undefined ? loaded.judgment : item.judgment });
  if (item.document.picture) Object.assign(new Image(), { referrerPolicy: "no-referrer", src: item.document.picture });
}

export class Lineup {
  items = [];
  waiting = null; // the server's reasons, once it has said that there is no work
  fault = null;
  #outbox;
  #onChange;
  #answered = new Set();
  #isSyncing = false;
  #isOutdated = false;
  #timer = null;

  /** `onChange` is given the server's reply, if there is one. */
  constructor(outbox, onChange) {
    this.#outbox = outbox;
    this.#onChange = onChange;
  }

  remove(item) {
    this.items = this.items.filter((other) => keyOf(other) !== keyOf(item));
    this.#answered.add(keyOf(item));
    this.waiting = null;
  }

  putFirst(item) {
    this.remove(item);
    this.items.unshift(item);
  }

  /** Ask the server what comes next. The pair being read stays unless `mayReplaceFirst`. */
  async sync({ mayReplaceFirst = false } = {}) {
    this.#isOutdated = this.#isSyncing;
    if (this.#isSyncing) return;
    this.#isSyncing = true;
    clearTimeout(this.#timer);
    try {
      await this.#fetch(mayReplaceFirst);
    } catch (error) {
      this.fault = error;
      this.#onChange();
    }
    this.#isSyncing = false;
    if (this.#isOutdated) this.sync();
    else if (this.fault) this.#timer = setTimeout(() => this.sync(), RETRY_MS);
    else if (!this.items.length) this.#timer = setTimeout(() => this.sync(), IDLE_POLL_MS);
  }

  async #fetch(mayReplaceFirst) {
    // The reply cannot know of answers that are unsent, or are given while it is on its way.
    this.#answered = new Set(this.#outbox.pending().map((entry) => keyOf(entry.body)));
    const reply = await get("next", { limit: LOAD_AHEAD, text: "no" });
    const held = new Map(this.items.map((item) => [keyOf(item), item]));
    const mayReplace = (mayReplaceFirst && !this.#answered.size) || !this.items[0]?.document;
    const next = reply.items
      .filter((pair) => !this.#answered.has(keyOf(pair)))
      .map((pair) => held.get(keyOf(pair)) ?? { ...pair, judgment: null });
    this.items = [...new Set([...(mayReplace ? [] : [this.items[0]]), ...next])];
    this.waiting = reply.waiting ?? null;
    this.fault = null;
    this.#onChange(reply);
    // One at a time, so that a save never queues behind them for a connection.
    for (const item of this.items.filter((item) => !item.document)) {
      await load(item);
      this.#onChange();
    }
  }
}
