// Posts that must reach the server, in order. Each stays in localStorage until the server has
// it on disk, so it outlives a dropped connection, a reload and a closed tab. Each has a key of
// its own, so two tabs never overwrite one another; if both send it, its id makes that harmless.

import { post, Refusal, stamp } from "./api.js";
import { byId, counted, element } from "./dom.js";

const RETRY_MS = 1500;
const NEVER_ACCEPTED = [400, 404, 413];

export class Outbox {
  #prefix = `${document.body.dataset.storage} `;
  #onTried;
  #sending = null;
  #retry = null;
  #obstacle = null;

  /** `onTried` is called whenever everything has been sent, or sending has failed. */
  constructor(onTried) {
    this.#onTried = onTried;
    addEventListener("online", () => this.send());
    addEventListener("storage", () => this.#show());
    addEventListener("beforeunload", (event) => {
      if (this.#obstacle && this.pending().length) event.preventDefault();
    });
  }

  add(path, body) {
    const nonce = crypto.getRandomValues(new Uint32Array(2)).join("");
    const id = `${stamp().toFixed(4)}-${nonce}`;
    localStorage.setItem(this.#prefix + id, JSON.stringify({ path, body: { ...body, id } }));
    this.send();
  }

  pending() {
    return this.#entries().filter((entry) => !entry.refusal);
  }

  /** Resolves when all is sent, or when the server turns out to be out of reach. */
  send() {
    this.#show();
    this.#sending ??= this.#sendAll().then(() => {
      this.#sending = null;
      this.#show();
      if (this.#obstacle) this.#retry = setTimeout(() => this.send(), RETRY_MS);
      else if (this.pending().length) return void this.send();
      this.#onTried();
    });
    return this.#sending;
  }

  async #sendAll() {
    clearTimeout(this.#retry);
    for (let entry; (entry = this.pending()[0]); this.#show()) {
      try {
        await post(entry.path, entry.body);
        localStorage.removeItem(entry.key);
      } catch (error) {
        if (!NEVER_ACCEPTED.includes(error.status)) {
          this.#obstacle = error instanceof Refusal ? error.message : "The server cannot be reached.";
          return;
        }
        localStorage.setItem(entry.key, JSON.stringify({ ...entry, refusal: error.message }));
      }
      this.#obstacle = null;
    }
    this.#obstacle = null;
  }

  #entries() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix))
      .sort()
      .map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key }))
      .filter((entry) => entry.path); // another tab may just have sent it
  }

  #show() {
    const entries = this.#entries();
    const unsaved = entries.filter((entry) => "made_at" in entry.body).length;
    const state = byId("save-state");
    state.textContent = unsaved ? `${unsaved} unsaved` : entries.length ? "Saving" : "All saved";
    state.className = `tag ${this.#obstacle ? "warning" : entries.length ? "" : "good"}`;

    const trouble = entries.filter((entry) => entry.refusal).map((entry) => this.#refusalNotice(entry));
    if (this.#obstacle) {
      const kept = unsaved ? `This browser is keeping ${counted(unsaved, "unsaved judgment")}` : "This browser keeps your work";
      trouble.unshift(element("p", { className: "notice warning" }, `${this.#obstacle} ${kept} and will keep trying.`));
    }
    const box = byId("save-trouble");
    // Redrawing the same words would make a screen reader say them again.
    if (box.textContent !== trouble.map((notice) => notice.textContent).join("")) box.replaceChildren(...trouble);
  }

  #refusalNotice({ key, body, refusal }) {
    const dismiss = () => {
      localStorage.removeItem(key);
      this.#show();
    };
    const what = body.doc_id ? `Your judgment of ${body.doc_id}` : "A change";
    return element(
      "p",
      { className: "notice problem" },
      `${what} was not saved: ${refusal} `,
      element("button", { className: "small", onclick: dismiss }, "Dismiss"),
    );
  }
}
