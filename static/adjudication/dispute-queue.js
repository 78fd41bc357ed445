// The pairs to decide, in an order that holds for the sitting, with their texts loaded ahead.

import { Answers } from "../desk/answers.js";
import { get } from "../desk/api.js";
import { fetchPair, isSameJudgment, keyOf } from "../desk/pairs.js";

const LOAD_AHEAD = 24;
const RETRY_MS = 2000;
const OTHER_KIND = { disputed: "cannot-judge", "cannot-judge": "disputed" };

export class DisputeQueue {
  items = null; // until the server has listed them
  position = 0; // one past the last item at the end
  fault = null;
  #outbox;
  #answers;
  #onChange;
  #query;
  #undoable = []; // {item, before, after, wasDecidedNow, wasReopened}, newest last
  #isLoading = false;

  /** `query` says which pairs to list, and perhaps which one to start from. `onChange` is given any reply. */
  constructor(outbox, drafts, query, onChange) {
    this.#answers = new Answers(outbox, "decisions", drafts, { assessor: document.body.dataset.person });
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
    this.refresh();
    this.loadAhead();
  }

  /** `answer` has a grade and the seconds taken. */
  decide(answer) {
    const item = this.current;
    this.#remember(this.#answers.give(item, { cannot_judge: "", ...answer }, { answers_version: item.answers_version }));
    this.step(1);
  }

  takeBack() {
    const item = this.current;
    this.#remember(this.#answers.takeBack(item));
  }

  undo() {
    const { item, wasDecidedNow, wasReopened } = this.#undoable.at(-1);
    this.#answers.undo({ ...this.#undoable.at(-1), after: item.judgment });
    this.#undoable.pop();
    Object.assign(item, { isDecidedNow: wasDecidedNow, reopened: wasReopened });
    this.position = this.items.indexOf(item);
    this.refresh();
  }

  /** The server has refused a decision, so there is nothing of it to undo. */
  refused(pair) {
    const item = this.items?.find((one) => keyOf(one) === keyOf(pair));
    if (!item) return;
    this.#forget(item);
    this.refresh([item]);
  }

  /** Pairs are loaded well ahead, so the shown one and the next are asked about again. */
  async refresh(items = this.items?.slice(this.position, this.position + 2) ?? []) {
    try {
      for (const item of items.filter((one) => one.document)) await this.#load(item);
    } catch (error) {
      this.fault = error;
      this.#onChange();
    }
  }

  async loadAhead() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      // One at a time, so that a save never queues behind them for a connection.
      for (let item; !this.items || (item = this.#unloaded()); this.#onChange()) {
        await (this.items ? this.#load(item) : this.#list());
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
    // Whichever kind was asked for comes first, but the sitting ends only when neither waits.
    const otherKind = OTHER_KIND[query.show || "disputed"];
    if (otherKind) {
      const listed = new Set(items.map(keyOf));
      const others = await get("disputes", { ...query, show: otherKind });
      for (const item of others.items) if (!listed.has(keyOf(item))) items.push(item);
    }
    const first = topic_id && doc_id && { topic_id, doc_id };
    const at = first ? items.findIndex((item) => keyOf(item) === keyOf(first)) : 0;
    this.items = at < 0 ? [first, ...items] : items;
    this.position = Math.max(at, 0);
    this.#query = query;
    this.fault = null;
  }

  async #load(item) {
    const [sent, wasUnsent] = [this.#answers.sent, this.#outbox.hasPending(item)];
    const reply = await fetchPair(item, "dispute");
    const { document = item.document, answers, answers_version, judgment, reopened } = reply;
    // The reply cannot know of a decision that was on its way, or has been made since.
    if (!item.document || (!wasUnsent && sent === this.#answers.sent)) {
      if (!isSameJudgment(item.judgment, judgment)) this.#forget(item);
      Object.assign(item, { judgment, reopened });
    }
    Object.assign(item, { document, answers, answers_version });
    this.fault = null;
    this.#onChange(reply);
  }

  #remember(change) {
    this.#undoable.push({ ...change, wasDecidedNow: change.item.isDecidedNow, wasReopened: change.item.reopened });
    Object.assign(change.item, { isDecidedNow: Boolean(change.after), reopened: false });
  }

  #forget(item) {
    this.#undoable = this.#undoable.filter((change) => change.item !== item);
    item.isDecidedNow = false;
  }
}
