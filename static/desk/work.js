// What the assessor does with pairs: answer, put off, undo, and step back through earlier ones.

import { Answers } from "./answers.js";
import { get } from "./api.js";
import { changedRemarks } from "./drafts.js";
import { fetchPair, idsOf, isSameJudgment, keyOf, loadDocument } from "./pairs.js";

const REMEMBERED = 200;
const LOAD_BEHIND = 10;

export class Work {
  isOutdated = true; // the server may know of changes that this page does not
  #outbox;
  #queue;
  #topicWork;
  #drafts;
  #answers;
  #past = []; // judged items, oldest first
  #revisited = null; // the one of those that is being looked at
  #undoable = []; // {item, before, after}, newest last

  constructor(outbox, queue, topicWork, drafts) {
    this.#outbox = outbox;
    this.#queue = queue;
    this.#topicWork = topicWork;
    this.#drafts = drafts;
    this.#answers = new Answers(outbox, "judgments", drafts);
  }

  get current() {
    return this.#revisited ?? this.#queue.items[0];
  }

  get isLookingBack() {
    return Boolean(this.#revisited);
  }

  get canGoBack() {
    return this.#position > 0;
  }

  /** The change that `undo` would take back. */
  get lastChange() {
    return this.#undoable.at(-1);
  }

  /** Nothing is undone that cannot be shown. */
  get canUndo() {
    return Boolean(this.lastChange?.item.document);
  }

  get #position() {
    return this.#revisited ? this.#past.indexOf(this.#revisited) : this.#past.length;
  }

  /** Take in what was done before a reload or elsewhere, and load what going back will show. */
  async catchUp(onChange) {
    if (this.#revisited) await this.#check(this.#revisited);
    onChange();
    if (this.isOutdated) await this.#recall();
    onChange();
    const near = () => this.#undoable.slice(-LOAD_BEHIND).map(({ item }) => item);
    for (let item; (item = near().findLast((one) => !one.document)); onChange()) await loadDocument(item);
  }

  /** The assessor's own answer to a pair, of which this browser may know more than `pair.judgment`. */
  answerTo(pair) {
    const isAnswer = ({ path, body }) => path === "judgments" && keyOf(body) === keyOf(pair) && ("grade" in body || body.undo);
    const unsent = this.#outbox.pending().findLast(isAnswer)?.body;
    if (unsent) return unsent.undo ? unsent.restores : unsent;
    return (this.#past.findLast((item) => keyOf(item) === keyOf(pair)) ?? pair).judgment;
  }

  /** Show a pair that a link names. */
  open(pair) {
    this.#revisit({ ...pair, judgment: null });
  }

  step(steps) {
    this.saveDraft();
    this.#revisited = this.#past[Math.max(this.#position + steps, 0)] ?? null;
  }

  /** `answer` has a grade or a reason why there is none, and the seconds taken. */
  answer(answer) {
    const item = this.current;
    this.#remember(this.#answers.give(item, answer));
    if (this.isLookingBack) return this.step(1);
    this.#queue.remove(item);
    this.#past = [...this.#pastWithout(item).slice(-REMEMBERED), item];
    this.#topicWork.count(item.topic_id, 1);
  }

  /** A note or evidence is saved with the grade or, where there is a grade already, at once. */
  saveDraft() {
    const item = this.#revisited;
    if (!item?.document || !item.judgment) return;
    if (Object.keys(changedRemarks(this.#drafts.of(item), item.judgment)).length) this.#remember(this.#answers.give(item));
  }

  undo() {
    const { item, before } = this.lastChange;
    this.#answers.undo(this.lastChange);
    this.#undoable.pop();
    if (before) return this.#revisit(item);
    this.#requeue(item);
    this.#topicWork.count(item.topic_id, -1);
  }

  putOff() {
    const item = this.current;
    this.#outbox.add("later", idsOf(item));
    this.#queue.remove(item);
  }

  giveBack() {
    const { topic_id: topicId } = this.current;
    this.#outbox.add("give-back", { topic_id: topicId });
    this.#revisited = null;
    this.#queue.removeTopic(topicId);
  }

  /** The server's reply to an answer, or null for a refusal. */
  onReply(body, reply) {
    const item = this.#past.findLast((other) => keyOf(other) === keyOf(body));
    const isAsShown = reply && (this.#outbox.hasPending(body) || isSameJudgment(reply.judgment, item?.judgment));
    this.isOutdated ||= !isAsShown;
  }

  #remember(change) {
    this.#undoable = [...this.#undoable.slice(-REMEMBERED), change];
  }

  #pastWithout(item) {
    return this.#past.filter((other) => keyOf(other) !== keyOf(item));
  }

  #revisit(item) {
    this.#past = [...this.#pastWithout(item), item];
    this.#revisited = item;
  }

  #requeue(item) {
    this.#past = this.#pastWithout(item);
    this.#revisited = null;
    this.#queue.putFirst(item);
  }

  /** Whether a reply that is asked for now will know of all that this page has done. */
  #watch() {
    const [sent, wasIdle] = [this.#answers.sent, !this.#outbox.pending().length];
    return () => wasIdle && sent === this.#answers.sent;
  }

  async #check(item) {
    const isCurrent = this.#watch();
    const reply = await fetchPair(item).catch((error) => {
      if (error.status !== 404) throw error;
    });
    if (item !== this.#revisited) return;
    if (!reply) {
      this.#past = this.#pastWithout(item);
      this.#revisited = null;
      return;
    }
    // A pair from a link is not shown until its judgment is known.
    if (isCurrent() || item.judgment) item.document ??= reply.document;
    if (!isCurrent()) return;
    this.isOutdated ||= !isSameJudgment(item.judgment, reply.judgment);
    item.judgment = reply.judgment;
    if (!item.judgment) this.#requeue(item);
  }

  async #recall() {
    const isCurrent = this.#watch();
    if (!isCurrent()) return;
    const reply = await get("changes");
    if (!isCurrent()) return;
    this.isOutdated = false;
    const held = new Map(this.#past.map((item) => [keyOf(item), item]));
    const items = new Map();
    this.#undoable = reply.items.map(({ judgment, before }) => {
      const item = items.get(keyOf(judgment)) ?? held.get(keyOf(judgment)) ?? idsOf(judgment);
      items.set(keyOf(item), Object.assign(item, { judgment }));
      return { item, before, after: judgment };
    });
    const [revisited, wasLast] = [this.#revisited, this.#revisited === this.#past.at(-1)];
    this.#past = [...items.values()];
    if (revisited && (wasLast || !items.has(keyOf(revisited)))) this.#revisit(revisited);
  }
}
