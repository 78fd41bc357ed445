// The assessor's next pairs, with their texts loaded ahead.

import { get, isShutOut } from "./api.js";
import { keyOf, loadDocument } from "./pairs.js";
import { lacksDifferences, loadDifferences } from "./twins.js";

const LOAD_AHEAD = 24;
const RETRY_MS = 2000;
const POLL_MS = 5000;

export class PrefetchQueue {
  items = [];
  waiting = null; // the server's reasons, once it has said that there is no work
  fault = null;
  #outbox;
  #drafts;
  #onChange;
  #answered = new Set();
  #givenBack = new Set(); // topics
  #isSyncing = false;
  #isOutdated = false;
  #mayDropFirst = false;
  #timer = null;

  /** `onChange` is given the server's reply, if there is one. */
  constructor(outbox, drafts, onChange) {
    this.#outbox = outbox;
    this.#drafts = drafts;
    this.#onChange = onChange;
  }

  remove(item) {
    this.items = this.items.filter((other) => keyOf(other) !== keyOf(item));
    this.#answered.add(keyOf(item));
    this.#mayDropFirst = false;
    this.waiting = null;
  }

  removeTopic(topicId) {
    this.items = this.items.filter((item) => item.topic_id !== topicId);
    this.#givenBack.add(topicId);
    this.waiting = null;
  }

  putFirst(item) {
    this.remove(item);
    this.items.unshift(item);
  }

  /** Ask the server what comes next. The pair being read stays, unless `mayDropFirst` and it is no longer wanted. */
  async sync({ mayDropFirst = false } = {}) {
    this.#mayDropFirst ||= mayDropFirst;
    this.#isOutdated = this.#isSyncing;
    if (this.#isSyncing) return;
    this.#isSyncing = true;
    clearTimeout(this.#timer);
    try {
      await this.#fetch();
    } catch (error) {
      // An outage does not open a desk that has been shut.
      if (!isShutOut(this.fault)) this.fault = error;
      this.#onChange();
    }
    this.#isSyncing = false;
    if (this.#isOutdated) this.sync();
    else if (this.fault) this.#timer = setTimeout(() => this.sync(), RETRY_MS);
    // A hidden tab syncs when it is shown again.
    else this.#timer = setTimeout(() => document.hidden || this.sync(), POLL_MS);
  }

  async #fetch() {
    const mayDropFirst = this.#mayDropFirst;
    // The reply cannot know of what is unsent, or is done while it is on its way.
    const unsent = this.#outbox.pending();
    this.#answered = new Set(unsent.filter(({ body }) => body.doc_id).map(({ body }) => keyOf(body)));
    this.#givenBack = new Set(unsent.filter(({ path }) => path === "give-back").map(({ body }) => body.topic_id));
    const reply = await get("next", { limit: LOAD_AHEAD, text: "no" });
    const held = new Map(this.items.map((item) => [keyOf(item), item]));
    const next = reply.items
      .filter((pair) => !this.#answered.has(keyOf(pair)) && !this.#givenBack.has(pair.topic_id))
      .map((pair) => Object.assign(held.get(keyOf(pair)) ?? { ...pair, judgment: null }, { twin: pair.twin }));
    const [first] = this.items;
    const keepsFirst = first?.document && (!mayDropFirst || this.#answered.size || next.includes(first) || this.#drafts.has(first));
    if (mayDropFirst && !this.#answered.size) this.#mayDropFirst = false;
    const undone = this.items.filter((item) => this.#answered.has(keyOf(item)));
    this.items = [...new Set([...(keepsFirst ? [first] : []), ...undone, ...next])];
    this.waiting = this.#answered.size || this.#givenBack.size ? null : (reply.waiting ?? null);
    this.fault = null;
    this.#onChange(reply);
    // One at a time, so that a save never queues behind them for a connection.
    for (let item; (item = this.items.find((one) => !one.document || lacksDifferences(one))); this.#onChange()) {
      await (lacksDifferences(item) ? loadDifferences(item) : loadDocument(item));
    }
  }
}
