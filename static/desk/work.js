// What the assessor does with pairs: answer, put off, undo, and step back through earlier ones.

import { get, stamp } from "./api.js";
import { keyOf } from "./lineup.js";

const REMEMBERED = 200;

export class Work {
  #outbox;
  #lineup;
  #topicWork;
  #past = []; // judged items, oldest first
  #stepsBack = 0;
  #undoable = []; // {item, before}, newest last

  constructor(outbox, lineup, topicWork) {
    this.#outbox = outbox;
    this.#lineup = lineup;
    this.#topicWork = topicWork;
  }

  get current() {
    return this.#stepsBack ? this.#past.at(-this.#stepsBack) : this.#lineup.items[0];
  }

  get isLookingBack() {
    return this.#stepsBack > 0;
  }

  get canGoBack() {
    return this.#stepsBack < this.#past.length;
  }

  /** The item that `undo` would bring back. */
  get lastAnswered() {
    return this.#undoable.at(-1)?.item;
  }

  /** Pick up the assessor's latest judgments, so that a reload does not end going back. */
  async recall() {
    const { items } = await get("judgments", { limit: REMEMBERED });
    const earlier = items.reverse().map((judgment) => ({ topic_id: judgment.topic_id, doc_id: judgment.doc_id, judgment }));
    const known = new Set(this.#past.map(keyOf));
    const unknown = earlier.filter((item) => !known.has(keyOf(item)));
    this.#past.unshift(...unknown);
    this.#undoable.unshift(...unknown.map((item) => ({ item, before: null })));
  }

  /** Show a judged pair, wherever it came in the work. */
  revisit(item) {
    this.#past = [...this.#past.filter((other) => keyOf(other) !== keyOf(item)), item];
    this.#stepsBack = 1;
  }

  step(steps) {
    this.#stepsBack = Math.min(Math.max(this.#stepsBack + steps, 0), this.#past.length);
  }

  /** `answer` has a grade or a reason why there is none, and a note, evidence and seconds. */
  answer(answer, { stay = false } = {}) {
    const item = this.current;
    const before = item.judgment;
    this.#send(item, answer);
    this.#undoable = [...this.#undoable.slice(-REMEMBERED), { item, before }];
    if (this.isLookingBack) return this.step(stay ? 0 : -1);
    this.#lineup.remove(item);
    this.#past = [...this.#past.slice(-REMEMBERED).filter((other) => keyOf(other) !== keyOf(item)), item];
    this.#topicWork.count(item.topic_id, 1);
  }

  undo() {
    const { item, before } = this.#undoable.pop();
    item.draft = before ? undefined : { note: item.judgment.note, evidence: item.judgment.evidence };
    this.#send(item, before && { ...before, seconds: null });
    if (before) return this.revisit(item);
    this.#past = this.#past.filter((other) => keyOf(other) !== keyOf(item));
    this.#stepsBack = 0;
    this.#lineup.putFirst(item);
    this.#topicWork.count(item.topic_id, -1);
  }

  putOff() {
    const item = this.current;
    this.#outbox.add("later", { topic_id: item.topic_id, doc_id: item.doc_id });
    this.#lineup.remove(item);
  }

  giveBack() {
    const { topic_id: topicId } = this.current;
    this.#outbox.add("give-back", { topic_id: topicId });
    this.#stepsBack = 0;
    this.#lineup.removeTopic(topicId);
  }

  /** A null answer takes the judgment back. */
  #send(item, answer) {
    const made = { topic_id: item.topic_id, doc_id: item.doc_id, made_at: stamp(item.judgment?.made_at) };
    this.#outbox.add("judgments", { ...(answer ?? { undo: true }), ...made });
    item.judgment = answer && { ...answer, ...made };
  }
}
