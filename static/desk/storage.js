// The browser's storage, which holds what has been typed or pressed until the server has it.

export class StorageFull extends Error {}

/** JSON values under one prefix, which sets this person in this campaign apart from any other. */
export class Stored {
  static isFull = false; // as of the last write
  #prefix;

  constructor(kind = "") {
    this.#prefix = `${kind}${document.body.dataset.storage} `;
  }

  keys() {
    const own = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
    return own.map((key) => key.slice(this.#prefix.length)).sort();
  }

  get(key) {
    return JSON.parse(localStorage.getItem(this.#prefix + key));
  }

  set(key, value) {
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(value));
      Stored.isFull = false;
    } catch (cause) {
      Stored.isFull = true;
      throw new StorageFull(cause.message, { cause });
    }
  }

  remove(key) {
    localStorage.removeItem(this.#prefix + key);
  }

  onChangeInAnotherTab(listener) {
    addEventListener("storage", ({ key }) => key?.startsWith(this.#prefix) && listener(key.slice(this.#prefix.length)));
  }
}
