// The adjudication page: connects its buttons to the docket, and draws whatever comes of them.

import { get, Refusal } from "../desk/api.js";
import { announce, byId, counted, element } from "../desk/dom.js";
import { highlightPattern } from "../desk/highlights.js";
import { listenForKeys, markDocumentShown } from "../desk/keys.js";
import { Outbox } from "../desk/outbox.js";
import { Stopwatch } from "../desk/stopwatch.js";
import { highlight, jump, prose, showDocument, showTopic } from "../desk/texts.js";
import { Docket } from "./docket.js";

const query = Object.fromEntries(new URLSearchParams(location.search));
const docket = new Docket(new Outbox(() => {}), query, draw);
const stopwatch = new Stopwatch();
const gradeButtons = new Map([...document.querySelectorAll("[data-grade]")].map((one) => [Number(one.dataset.grade), one]));

let shown = null; // the item on the page, which is the only one that a key can decide

function draw() {
  const item = docket.current?.document ? docket.current : null;
  if (item !== shown) showItem(item);
  for (const id of ["topic", "document-body", "answers"]) byId(id).hidden = !item;
  byId("pause").hidden = Boolean(item);
  if (!item) drawPause();
  for (const button of document.querySelectorAll("[data-needs-document]")) button.disabled = !item;
  byId("undo").disabled = !docket.lastDecided;
  byId("back").disabled = !docket.position;
  byId("skip").disabled = !docket.current;
  byId("take-back").hidden = !item?.judgment;
  byId("look-again").hidden = byId("look-again").disabled = !docket.isAtEnd;
  byId("last").textContent = docket.lastDecided?.judgment ? `Last: ${describe(docket.lastDecided.judgment)}` : "";
  drawDecision(item);
  drawProgress();
}

function showItem(item) {
  shown = item;
  byId("note").value = item?.draftNote ?? item?.judgment?.note ?? "";
  byId("note-row").hidden = !byId("note").value;
  if (!item) return;
  showTopic(item.topic_id, item.topic);
  showDocument(item.doc_id, item.document);
  highlight(highlightPattern({ title: item.topic.title, passages: item.answers.map((answer) => answer.evidence) }));
  byId("answers").replaceChildren(...item.answers.map(answerCard));
  stopwatch.restart();
  markDocumentShown();
}

function answerCard(answer) {
  return element(
    "li",
    { className: gradeButtons.get(answer.grade)?.classList.contains("relevant") ? "relevant" : "" },
    element("bdi", { className: "hint" }, answer.assessor),
    element("strong", { dir: "auto" }, describe(answer)),
    answer.note && element("span", { dir: "auto" }, answer.note),
    answer.evidence && element("q", { dir: "auto" }, answer.evidence),
  );
}

function drawDecision(item) {
  const decision = item?.judgment;
  for (const [grade, button] of gradeButtons) button.classList.toggle("given", decision?.grade === grade);
  byId("decided").hidden = !decision;
  if (!decision) return;
  const next = item.reopened ? "Reopened: a grade has changed since. Decide it again." : "Press a grade to change it.";
  byId("decided").textContent = `Decided by ${decision.assessor}: ${describe(decision)}. ${next}`;
}

function drawProgress() {
  const total = docket.items?.length;
  byId("progress").hidden = !total;
  if (!total) return;
  Object.assign(byId("progress-bar"), { max: total, value: docket.decided });
  byId("progress-text").textContent = `${docket.decided.toLocaleString("en")} of ${counted(total, "pair")} decided`;
}

function drawPause() {
  const { fault, items, isAtEnd } = docket;
  let [heading, reason] = ["", "Loading…"];
  if (isAtEnd) {
    const skipped = items.length - docket.decided;
    heading = items.length ? "That was the last one" : "Nothing to decide";
    reason = `${skipped ? `You left ${counted(skipped, "pair")} unchanged. ` : ""}Press M to look for more.`;
  } else if (fault instanceof Refusal) [heading, reason] = ["This cannot be shown", fault.message];
  else if (fault) [heading, reason] = ["Waiting for the server", "You have been through all that was loaded. More comes when the server is back."];
  byId("pause-heading").textContent = heading;
  byId("pause-heading").hidden = !heading;
  byId("pause-reason").textContent = reason;
}

function describe({ grade, cannot_judge: reason }) {
  return reason ? `Cannot judge: ${reason}` : `${grade} ${gradeButtons.get(grade)?.dataset.label ?? ""}`;
}

/** Do something to the docket, show the result, and leave the keys ready to scroll the document. */
function act(change, said = "") {
  change();
  draw();
  byId("document").focus({ preventScroll: true });
  announce(`${said} ${shown ? `${shown.topic.title}: ${shown.document.title || shown.doc_id}` : ""}`);
}

const clicks = {
  undo: () => act(() => docket.undo(), "Undone."),
  back: () => act(() => docket.step(-1)),
  skip: () => act(() => docket.step(1), "Skipped."),
  "take-back": () => act(() => docket.decide(null), "Taken back."),
  "look-again": () => act(() => docket.restart()),
  "add-note": () => {
    byId("note-row").hidden = false;
    byId("note").focus();
  },
  "next-highlight": () => jump(1),
  "previous-highlight": () => jump(-1),
  "show-keys": () => byId("keys-dialog").showModal(),
};
for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", click);
for (const [grade, button] of gradeButtons) {
  const decide = () => docket.decide({ grade, note: byId("note").value, seconds: stopwatch.seconds });
  // A double click is one decision, not two.
  button.addEventListener("click", (event) => event.detail < 2 && act(decide, `${describe({ grade })}.`));
}
byId("note").addEventListener("input", () => shown && (shown.draftNote = byId("note").value));
listenForKeys();
act(() => docket.restart());

const guidelines = await get("guidelines").catch(() => ({ text: "" }));
byId("guidelines").replaceChildren(...prose(guidelines.text));
byId("guidelines-panel").hidden = !guidelines.text;
