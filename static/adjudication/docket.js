// The pairs to decide, in an order that holds for the sitting, with their texts loaded ahead.

import { get, stamp } from "../desk/api.js";
import { keyOf, load } from "../desk/lineup.js";

const LOAD_AHEAD = 24;
const RETRY_MS = 2000;

export class Docket {
  items = null; // until the server has listed them
  position = 0; // one past the last item at the end
  fault = null;
  #outbox;
  #onChange;
  #query;
  #undoable = []; // {item, before}, newest last
  #isLoading = false;

  /** `query` says which pairs to list, and perhaps which one to start from. */
  constructor(outbox, query, onChange) {
    this.#outbox = outbox;
    this.#query = query;
    this.#onChange = onChange;
  }

  get current() {
    return this.items?.[this.position];
  }

  get isAtEnd() {
    return this.position === this.items?.length;
  }

  get decided() {
    return this.items.filter((item) => item.isDecidedNow).length;
  }

  /** The item that `undo` would bring back. */
  get lastDecided() {
    return this.#undoable.at(-1)?.item;
  }

  /** Ask the server afresh, which brings back what was skipped. */
  restart() {
    this.items = null;
    this.position = 0;
    this.#undoable = [];
    this.loadAhead();
  }

  step(steps) {
    this.position += steps;
    this.loadAhead();
  }

  /** `decision` has a grade, a note and seconds; null takes back the one that stands. */
  decide(decision) {
    const item = this.current;
    this.#undoable.push({ item, before: { ...item } });
    this.#send(item, decision);
    Object.assign(item, { isDecidedNow: Boolean(decision), reopened: false });
    if (decision) this.step(1);
  }

  undo() {
    const { item, before } = this.#undoable.pop();
    const earlier = before.judgment;
    this.#send(item, earlier && { grade: earlier.grade, note: earlier.note });
    item.isDecidedNow = before.isDecidedNow;
    this.position = this.items.indexOf(item);
  }

  async loadAhead() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      // One at a time, so that a save never queues behind them for a connection.
      for (let item; !this.items || (item = this.#unloaded()); this.#onChange()) {
        await (this.items ? load(item, "dispute") : this.#list());
        this.fault = null;
      }
    } catch (error) {
      this.fault = error;
      this.#onChange();
      setTimeout(() => this.loadAhead(), RETRY_MS);
    }
    this.#isLoading = false;
  }

  #unloaded() {
    const { items, position } = this;
    const near = [...items.slice(position, position + LOAD_AHEAD), items[position - 1]];
    return near.find((item) => item && !item.document);
  }

  async #list() {
    await this.#outbox.send();
    const { topic_id, doc_id, ...query } = this.#query;
    const { items } = await get("disputes", query);
    const first = topic_id && doc_id && { topic_id, doc_id };
    const at = first ? items.findIndex((item) => keyOf(item) === keyOf(first)) : 0;
    this.items = at < 0 ? [first, ...items] : items;
    this.position = Math.max(at, 0);
    this.#query = query;
  }

  #send(item, decision) {
    const made = { topic_id: item.topic_id, doc_id: item.doc_id, made_at: stamp(item.judgment?.made_at) };
    this.#outbox.add("decisions", { ...(decision ?? { undo: true }), ...made });
    item.judgment = decision && { ...decision, ...made, assessor: document.body.dataset.person };
  }
}
