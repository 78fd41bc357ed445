// Notes and evidence that are not yet part of a judgment. They outlive Later, a reload and a refusal.

import { keyOf } from "./pairs.js";
import { Stored } from "./storage.js";

// The parts of a judgment that are typed, and what joins two texts of each.
const SEPARATORS = { note: " / ", evidence: "\n" };
const PARTS = Object.keys(SEPARATORS);

export const remarksOf = (judgment) => ({ note: judgment?.note ?? "", evidence: judgment?.evidence ?? "" });

/** Those of `remarks` that the judgment does not have. */
export function changedRemarks(remarks, judgment) {
  const changed = PARTS.filter((part) => part in remarks && remarks[part] !== remarksOf(judgment)[part]);
  return Object.fromEntries(changed.map((part) => [part, remarks[part]]));
}

export class Drafts {
  #stored;
  #unstored = new Map(); // what a full storage could not take

  /** `path` is the call that the drafts will be sent to. */
  constructor(path) {
    this.#stored = new Stored(`drafts of ${path} `);
  }

  /** The note and evidence to show with an item: its judgment's, with whatever was typed over them. */
  of(item) {
    const saved = remarksOf(item.judgment);
    const { typed = {}, over } = this.#read(item) ?? {};
    const shown = (part) => {
      if (!(part in typed)) return saved[part];
      // Where the saved text has changed since the typing began, neither is given up.
      return saved[part] === over[part] ? typed[part] : joined(saved[part], typed[part], part);
    };
    return { note: shown("note"), evidence: shown("evidence") };
  }

  /** Throws if the storage is full, but holds on to the text while the page is open. */
  set(item, remarks) {
    const typed = changedRemarks(remarks, item.judgment);
    // Text stays a draft until it is sent. A judgment that seems to hold it may have been refused.
    for (const [part, text] of Object.entries(this.#read(item)?.typed ?? {})) if (text === remarks[part]) typed[part] = text;
    this.#write(item, typed, remarksOf(item.judgment));
  }

  /** These parts are now in the outbox. */
  release(item, sent) {
    const { typed = {}, over } = this.#read(item) ?? {};
    this.#write(item, Object.fromEntries(Object.entries(typed).filter(([part]) => !(part in sent))), over);
  }

  /** Take back what was typed in a refused post, beside anything that has been typed since. */
  rescue(body) {
    const { typed = {}, over = remarksOf(body.replaces) } = this.#read(body) ?? {};
    for (const part of PARTS) if (part in body) typed[part] = joined(body[part], typed[part] ?? "", part);
    this.#write(body, typed, over);
  }

  has(item) {
    return Boolean(this.#read(item));
  }

  onChangeInAnotherTab(listener) {
    this.#stored.onChangeInAnotherTab(listener);
  }

  #write(item, typed, over) {
    const key = keyOf(item);
    this.#unstored.set(key, { typed, over });
    if (Object.keys(typed).length) this.#stored.set(key, { typed, over });
    else this.#stored.remove(key);
    this.#unstored.delete(key);
  }

  #read(item) {
    return this.#unstored.get(keyOf(item)) ?? this.#stored.get(keyOf(item));
  }
}

/** Both texts, unless one already holds the other. */
export function joined(first, second, part) {
  if (second.includes(first)) return second;
  return first.includes(second) ? first : first + SEPARATORS[part] + second;
}
