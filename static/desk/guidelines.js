// The guidelines: shown first to a new assessor, again when they change, and always at hand.

import { get } from "./api.js";
import { byId } from "./dom.js";
import { _ } from "./messages.js";
import { prose } from "./texts.js";

export class Guidelines {
  #version = null;

  constructor(outbox) {
    byId("guidelines-dialog").addEventListener("close", () => outbox.attempt(() => outbox.add("guidelines", { read: this.#version })));
  }

  /** Bring them up to `version`. */
  async update(version) {
    if (version === this.#version) return;
    const guidelines = await get("guidelines");
    const isNews = this.#version !== guidelines.version && guidelines.version !== guidelines.read;
    this.#version = guidelines.version;
    for (const holder of document.querySelectorAll(".guidelines")) holder.replaceChildren(...prose(guidelines.text));
    for (const { value, description } of guidelines.grades) {
      for (const meaning of document.querySelectorAll(`[data-meaning="${value}"]`)) meaning.textContent = description;
    }
    byId("guidelines-panel").hidden = !guidelines.text;
    if (guidelines.text && isNews) {
      byId("guidelines-heading").textContent = guidelines.read ? _("The guidelines have changed") : _("Before you start");
      byId("guidelines-dialog").showModal();
      byId("guidelines-dialog").scrollTop = 0;
    }
  }
}
