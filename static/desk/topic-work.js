// The assessor's own side of the shown topic: progress, notepad and words to highlight.

import { get } from "./api.js";
import { byId } from "./dom.js";
import { _, counted, ngettext } from "./messages.js";

const SAVE_AFTER_MS = 800;
const REFRESH_AFTER_MS = 5000;

export class TopicWork {
  #outbox;
  #onWords;
  #topicId = null;
  #topics = new Map(); // from id to {progress, notepad, fetchedAt}
  #unsaved = null;
  #timer = null;
  #changes = 0;

  constructor(outbox, onWords) {
    this.#outbox = outbox;
    this.#onWords = onWords;
    for (const id of ["notepad", "own-words"]) {
      byId(id).labels[0].addEventListener("click", () => (byId(id).closest("details").open = true));
      byId(id).addEventListener("input", () => this.#edited());
      byId(id).addEventListener("blur", () => this.#save());
    }
    addEventListener("pagehide", () => this.#save());
  }

  get words() {
    return byId("own-words").value;
  }

  open(topicId) {
    this.#save();
    this.#topicId = topicId;
    this.#showNotepad();
    this.#showProgress();
    this.refresh();
  }

  /** Count a judgment (1), or its undoing (-1), without waiting for the server. */
  count(topicId, change) {
    this.#changes += 1;
    const progress = this.#topics.get(topicId)?.progress;
    if (!progress) return;
    progress.judged += change;
    progress.left = Math.max(0, progress.left - change);
    this.#showProgress();
  }

  async refresh() {
    const [topicId, changes] = [this.#topicId, this.#changes];
    const held = this.#topics.get(topicId);
    const isFresh = held?.progress.left && Date.now() - held.fetchedAt < REFRESH_AFTER_MS;
    if (topicId === null || isFresh || this.#unsaved || this.#outbox.pending().length) return;
    // Without the server this waits for the next refresh, and the outbox reports the outage.
    const reply = await get("topic", { topic_id: topicId }).catch(() => null);
    if (!reply || changes !== this.#changes) return;
    const isSame = JSON.stringify([held?.notepad.text, held?.notepad.words]) === JSON.stringify([reply.notepad.text, reply.notepad.words]);
    this.#topics.set(topicId, { ...reply, fetchedAt: Date.now() });
    this.#showProgress();
    if (isSame || topicId !== this.#topicId) return;
    this.#showNotepad();
    if (this.words !== (held?.notepad.words ?? "")) this.#onWords();
  }

  #edited() {
    const notepad = { text: byId("notepad").value, words: this.words };
    const held = this.#topics.get(this.#topicId);
    if (notepad.words !== held.notepad.words) this.#onWords();
    this.#unsaved = { topic_id: this.#topicId, ...notepad, replaces: this.#unsaved?.replaces ?? held.notepad };
    held.notepad = notepad;
    this.#changes += 1;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), SAVE_AFTER_MS);
  }

  #save() {
    if (this.#unsaved && this.#outbox.attempt(() => this.#outbox.add("notepad", this.#unsaved))) this.#unsaved = null;
  }

  #showNotepad() {
    const notepad = this.#topics.get(this.#topicId)?.notepad;
    // Typing before the stored text has loaded would overwrite it.
    Object.assign(byId("notepad"), { value: notepad?.text ?? "", disabled: !notepad });
    Object.assign(byId("own-words"), { value: notepad?.words ?? "", disabled: !notepad });
  }

  #showProgress() {
    const progress = this.#topics.get(this.#topicId)?.progress;
    byId("progress").hidden = !progress;
    if (!progress) return;
    const { judged, left, waiting, seconds_each: secondsEach } = progress;
    Object.assign(byId("progress-bar"), { max: judged + left || 1, value: judged });
    const timeLeft = secondsEach && left ? ` · ${_("{time} left", { time: roughly(secondsEach * left) })}` : "";
    byId("progress-text").textContent = _("{judged} of {total} in this topic", { judged, total: judged + left }) + timeLeft;
    byId("waiting").hidden = !waiting;
    byId("waiting").textContent = ngettext(
      "{count:,} more document will follow when the coordinator adds the text.",
      "{count:,} more documents will follow when the coordinator adds the text.",
      waiting,
    );
  }
}

function roughly(seconds) {
  if (seconds < 60) return _("under a minute");
  const time = seconds < 5400 ? counted(Math.round(seconds / 60), "minute") : counted(Math.round(seconds / 3600), "hour");
  return _("about {time}", { time });
}
