// The grade buttons, which follow the campaign's scale.

import { byId } from "./dom.js";
import { _ } from "./messages.js";

const PATIENCE_MS = 20_000;

export const gradeButtons = () => [...byId("grades").children];

export const gradeButton = (grade) => gradeButtons().find((button) => Number(button.dataset.grade) === grade);

/** The version of the scale that the buttons show. */
export const shownScale = () => byId("grades").dataset.scale;

/** Take the buttons from the page as the server now draws it. Says whether they have changed. */
export async function followScale(version) {
  if (version === shownScale()) return false;
  const reply = await fetch(location.pathname, { redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if ([undefined, shownScale()].includes(page.getElementById("grades")?.dataset.scale)) return false;
  for (const id of ["grades", "grade-keys", "grade-meanings"]) byId(id).replaceWith(page.getElementById(id));
  return true;
}

export function onGrade(listener) {
  byId("grades").parentElement.addEventListener("click", (event) => {
    const button = event.target.closest("[data-grade]:enabled");
    // The second half of a double click would judge a document that nobody has read.
    if (button && event.detail < 2) listener(Number(button.dataset.grade));
  });
}

export function markGiven(judgment) {
  for (const button of gradeButtons()) button.classList.toggle("given", judgment?.grade === Number(button.dataset.grade));
}

export function describe({ grade, cannot_judge: reason }) {
  return reason ? _("cannot judge ({reason})", { reason }) : `${grade} ${gradeButton(grade)?.dataset.label ?? ""}`;
}
