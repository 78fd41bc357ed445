// The parts of the frame that the judging page and the adjudication page draw alike.

import { byId, showNews } from "./dom.js";
import { markDocumentShown } from "./keys.js";
import { _ } from "./messages.js";
import { followScale } from "./scale.js";
import { foldTopic, jump } from "./texts.js";

export const frameClicks = {
  "add-note": () => {
    byId("note-row").hidden = false;
    byId("note").focus();
  },
  "fold-topic": () => foldTopic(!byId("topic").classList.contains("folded")),
  "next-highlight": () => jump(1),
  "previous-highlight": () => jump(-1),
  "show-keys": () => byId("keys-dialog").showModal(),
};

export function showNote(note) {
  if (byId("note").value !== note) byId("note").value = note;
  if (note) byId("note-row").hidden = false;
}

/** What stands in place of a document while there is none to show. */
export function showPause(heading, reason) {
  Object.assign(byId("pause-heading"), { textContent: heading, hidden: !heading });
  byId("pause-reason").textContent = reason;
}

export async function announceScaleChange(version, draw) {
  if (!(await followScale(version))) return;
  showNews(_("The scale has changed. Read the grades before you go on."));
  markDocumentShown();
  draw();
}
