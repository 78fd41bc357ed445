// Sending judgments and decisions, each with what it was based on.

import { stamp } from "./api.js";
import { changedRemarks, remarksOf } from "./drafts.js";
import { idsOf } from "./pairs.js";
import { shownScale } from "./scale.js";

/** Whether a change touched only the note or the evidence. */
export const isOfRemarks = ({ before, after }) => before?.grade === after.grade && before?.cannot_judge === after.cannot_judge;

export class Answers {
  sent = 0; // a reply that was asked for before this last rose may be out of date
  #outbox;
  #path;
  #drafts;
  #signature;

  /** `signature` is what the server adds to each answer that it shows. */
  constructor(outbox, path, drafts, signature = {}) {
    this.#outbox = outbox;
    this.#path = path;
    this.#drafts = drafts;
    this.#signature = signature;
  }

  /**
   * Send `answer` with the item's draft, and return the change for `undo`. Without a grade or a
   * reason, only the draft is sent, and so cannot put an old grade back.
   */
  give(item, answer = {}, seen = {}) {
    const [before, remarks] = [item.judgment, this.#drafts.of(item)];
    const [changed, after] = [changedRemarks(remarks, before), { ...before, ...answer, ...remarks }];
    this.#send(item, { ...answer, ...changed, ...seen, replaces: before }, after);
    this.#drafts.release(item, changed);
    return { item, before, after: item.judgment };
  }

  /** Bring back the answer `before`, which may be none. What was typed with a grade stays as a draft. */
  undo({ item, before, after }, restores = { restores: before }) {
    if (after && !isOfRemarks({ before, after })) this.#drafts.set({ ...item, judgment: before }, this.#drafts.of({ ...item, judgment: after }));
    this.#send(item, { undo: true, replaces: after, ...restores }, before);
    return { item, before: after, after: item.judgment };
  }

  /** Remove the answer by a new change, which can itself be undone. */
  takeBack(item) {
    return this.undo({ item, before: null, after: item.judgment }, {});
  }

  #send(item, body, after) {
    this.#outbox.add(this.#path, { ...body, ...idsOf(item), scale: shownScale(), made_at: stamp() });
    this.sent += 1;
    item.judgment = after && { grade: after.grade, cannot_judge: after.cannot_judge, ...remarksOf(after), ...this.#signature };
  }
}
