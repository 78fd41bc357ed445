// Time spent on the shown document. It stands still while the tab is hidden.

export class Stopwatch {
  #banked = 0;
  #since = performance.now();

  constructor() {
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#banked += performance.now() - this.#since;
      this.#since = performance.now();
    });
  }

  restart() {
    this.#banked = 0;
    this.#since = performance.now();
  }

  get seconds() {
    return Math.round(this.#banked + performance.now() - this.#since) / 1000;
  }
}
