// Posts that must reach the server, in order. Each stays in localStorage until the server has
// it on disk, so it outlives a dropped connection, a reload and a closed tab. Each has a key of
// its own, so two tabs never overwrite one another; if both send it, its id makes that harmless.

import { pageUrl, post, Refusal, stamp } from "./api.js";
import { byId, element } from "./dom.js";
import { Drafts } from "./drafts.js";
import { _, _nodes, ngettext } from "./messages.js";
import { idsOf, keyOf } from "./pairs.js";
import { StorageFull, Stored } from "./storage.js";

const RETRY_MS = 1500;
const WAIT_TO_LEAVE_MS = 1500;
const NEVER_ACCEPTED = [400, 404, 409, 413];
const STORAGE_FULL = _("This browser cannot save your work, because its storage is full. Free some space, or use another browser.");
// For each call that saves an answer: what the answer is called, and the page that shows its pair.
const ANSWERS = { judgments: [_("judgment"), "judge"], decisions: [_("decision"), "adjudicate"] };

export class Outbox {
  #stored = new Stored();
  #onTried;
  #onReply;
  #sending = null;
  #retry = null;
  #obstacle = null;

  /**
   * `onTried` is called whenever everything has been sent, or sending has failed. `onReply` is given
   * each answer's body with the server's reply, which is null for a refusal.
   */
  constructor({ onTried = () => {}, onReply, onOtherTab = () => {} }) {
    this.#onTried = onTried;
    this.#onReply = onReply;
    addEventListener("online", () => this.send());
    this.#stored.onChangeInAnotherTab(() => {
      this.#show();
      // That tab may close before it has sent what it added.
      if (!this.#sending) this.#retrySoon();
      onOtherTab();
    });
    addEventListener("beforeunload", (event) => this.pending().length && event.preventDefault());
    addEventListener("click", (event) => this.#sendBeforeLeaving(event));
  }

  /** Throws StorageFull, so that the caller goes no further. */
  add(path, body) {
    const nonce = crypto.getRandomValues(new Uint32Array(2)).join("");
    const id = `${stamp(parseFloat(this.#stored.keys().at(-1) ?? 0)).toFixed(4)}-${nonce}`;
    this.#stored.set(id, { path, body: { ...body, id } });
    this.send();
  }

  /** Do something that writes to the browser's storage. If that is full, say so and return false. */
  attempt(change) {
    const wasFull = Stored.isFull;
    try {
      change();
      return true;
    } catch (error) {
      if (error instanceof StorageFull) return false;
      throw error;
    } finally {
      if (Stored.isFull !== wasFull) this.#show();
    }
  }

  get isHeldUp() {
    return Boolean(this.#obstacle);
  }

  pending() {
    return this.#entries().filter((entry) => !entry.refusal);
  }

  hasPending(pair) {
    return this.pending().some(({ body }) => keyOf(body) === keyOf(pair));
  }

  /** Resolves when all is sent, or when the server turns out to be out of reach. */
  send() {
    this.#show();
    this.#sending ??= this.#sendAll().then(() => {
      this.#sending = null;
      this.#show();
      if (this.#obstacle) this.#retrySoon();
      else if (this.pending().length) return this.send();
      this.#onTried();
    });
    return this.#sending;
  }

  #retrySoon() {
    clearTimeout(this.#retry);
    if (this.#obstacle || this.pending().length) this.#retry = setTimeout(() => this.send(), RETRY_MS);
  }

  async #sendAll() {
    clearTimeout(this.#retry);
    for (let entry; (entry = this.pending()[0]); this.#show()) {
      let reply = null;
      try {
        reply = await post(entry.path, entry.body);
        this.#stored.remove(entry.key);
      } catch (error) {
        if (!NEVER_ACCEPTED.includes(error.status) || !this.attempt(() => this.#setAside(entry, error.message))) {
          this.#obstacle = error instanceof Refusal ? error.message : _("The server cannot be reached.");
          return;
        }
      }
      this.#obstacle = null;
      if (entry.path in ANSWERS) this.#onReply(entry.body, reply);
    }
    this.#obstacle = null;
  }

  #setAside({ key, path, body }, refusal) {
    const held = this.#stored.get(key);
    if (!held || held.refusal) return; // another tab has dealt with it
    if (path in ANSWERS) new Drafts(path).rescue(body);
    this.#stored.set(key, { path, body, refusal });
  }

  /** A link waits a moment for what is on its way, so that leaving need ask only in an outage. */
  async #sendBeforeLeaving(event) {
    const link = event.target.closest("a[href]:not([target])");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || !this.pending().length) return;
    event.preventDefault();
    await Promise.race([this.send(), new Promise((resolve) => setTimeout(resolve, WAIT_TO_LEAVE_MS))]);
    location.assign(link.href);
  }

  #entries() {
    return this.#stored
      .keys()
      .map((key) => ({ ...this.#stored.get(key), key }))
      .filter((entry) => entry.path); // another tab may just have sent it
  }

  #show() {
    const entries = this.#entries();
    const [refused, pending] = [entries.filter((entry) => entry.refusal), entries.filter((entry) => !entry.refusal)];
    const unsaved = pending.filter((entry) => entry.path in ANSWERS).length;
    let [text, tone] = [_("All saved"), "good"];
    if (Stored.isFull) [text, tone] = [_("Cannot save"), "problem"];
    else if (pending.length) [text, tone] = [unsaved ? _("{count} unsaved", { count: unsaved }) : _("Saving"), this.#obstacle ? "warning" : ""];
    else if (refused.length) [text, tone] = [_("{count} refused", { count: refused.length }), "problem"];
    Object.assign(byId("save-state"), { textContent: text, className: `tag ${tone}` });

    const trouble = refused.map((entry) => this.#refusalNotice(entry));
    if (this.#obstacle && pending.length) {
      const kept = unsaved
        ? ngettext("This browser is keeping {count:,} unsaved judgment and will keep trying.", "This browser is keeping {count:,} unsaved judgments and will keep trying.", unsaved)
        : _("This browser keeps your work and will keep trying.");
      trouble.unshift(element("p", { className: "notice warning" }, `${this.#obstacle} ${kept}`));
    }
    if (Stored.isFull) trouble.unshift(element("p", { className: "notice problem" }, STORAGE_FULL));
    const box = byId("save-trouble");
    // Redrawing the same words would make a screen reader say them again.
    const drawn = JSON.stringify([trouble.map((notice) => notice.textContent), refused.map((entry) => entry.key)]);
    if (box.dataset.drawn !== drawn) box.replaceChildren(...trouble);
    box.dataset.drawn = drawn;
  }

  #refusalNotice({ key, path, body, refusal }) {
    const dismiss = () => {
      this.#stored.remove(key);
      this.#show();
    };
    const [noun, page] = ANSWERS[path] ?? [];
    const link = page && element("a", { href: pageUrl(page, idsOf(body)) }, element("bdi", {}, body.doc_id));
    const what = link
      ? _nodes("Your {answer} of {link} was not saved: {refusal}.", { answer: body.undo ? _("undo") : noun, link, refusal })
      : [_("A change was not saved: {refusal}.", { refusal })];
    const typed = body.note || body.text;
    return element(
      "p",
      { className: "notice problem" },
      ...what,
      " ",
      ...(typed ? [..._nodes("You wrote: {text}", { text: element("q", { dir: "auto" }, typed) }), " "] : []),
      element("button", { className: "small", onclick: dismiss }, _("Dismiss")),
    );
  }
}
