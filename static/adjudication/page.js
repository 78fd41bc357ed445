// The adjudication page: connects its buttons to the queue, and draws whatever comes of them.

import { get, isShutOut, Refusal } from "../desk/api.js";
import { announce, byId, element, onClicks, showNews } from "../desk/dom.js";
import { Drafts } from "../desk/drafts.js";
import { announceScaleChange, frameClicks, showNote, showPause } from "../desk/frame.js";
import { highlightPattern } from "../desk/highlights.js";
import { listenForKeys, markDocumentShown } from "../desk/keys.js";
import { _, counted } from "../desk/messages.js";
import { Outbox } from "../desk/outbox.js";
import { topicOf } from "../desk/pairs.js";
import { describe, gradeButton, markGiven, onGrade } from "../desk/scale.js";
import { Stopwatch } from "../desk/stopwatch.js";
import { highlight, prose, showDocument, showTopic } from "../desk/texts.js";
import { DisputeQueue } from "./dispute-queue.js";

const POLL_MS = 5000;

const query = Object.fromEntries(new URLSearchParams(location.search));
const drafts = new Drafts("decisions");
const outbox = new Outbox({ onReply: (body, reply) => reply || queue.refused(body) });
const queue = new DisputeQueue(outbox, drafts, query, changed);
const stopwatch = new Stopwatch();

let shown = null; // the item on the page, which is the only one that a key can decide
let shownTopic = null;
let shownAnswers = null; // their version
let shownGuidelines = null; // their version

function changed(reply) {
  draw();
  if (reply) follow(reply).catch(() => {}); // tried again at the next refresh
}

async function follow({ scale, guidelines: version }) {
  await announceScaleChange(scale, draw);
  if (version === shownGuidelines) return;
  const guidelines = await get("guidelines");
  shownGuidelines = guidelines.version;
  byId("guidelines").replaceChildren(...prose(guidelines.text));
  byId("guidelines-panel").hidden = !guidelines.text;
}

function draw() {
  const isStopped = isShutOut(queue.fault);
  const item = queue.current?.document && !isStopped ? queue.current : null;
  if (item !== shown) showItem(item);
  if (item && (topicOf(item) !== shownTopic || item.answers_version !== shownAnswers)) {
    showNews(topicOf(item) === shownTopic ? _("An assessor's grade has just changed.") : _("This topic's text has just changed."));
    drawTopicAndAnswers();
  }
  drawNote();
  for (const id of ["topic", "document-body", "answers"]) byId(id).hidden = !item;
  byId("pause").hidden = Boolean(item);
  if (!item) drawPause();
  for (const button of document.querySelectorAll("[data-needs-document]")) button.disabled = !item;
  byId("undo").disabled = !queue.lastDecided || isStopped;
  byId("back").disabled = !queue.position;
  byId("skip").disabled = !queue.current;
  byId("take-back").hidden = !item?.judgment;
  byId("look-again").hidden = byId("look-again").disabled = !queue.isAtEnd;
  byId("last").textContent = queue.lastDecided?.judgment ? _("Last: {answer}", { answer: describe(queue.lastDecided.judgment) }) : "";
  drawDecision(item);
  drawProgress();
}

function showItem(item) {
  shown = item;
  byId("note-row").hidden = true;
  if (!item) return;
  showDocument(item.doc_id, item.document);
  drawTopicAndAnswers();
  stopwatch.restart();
}

function drawTopicAndAnswers() {
  [shownTopic, shownAnswers] = [topicOf(shown), shown.answers_version];
  showTopic(shown.topic_id, shownTopic);
  highlight(highlightPattern({ title: shownTopic.title, passages: shown.answers.map((answer) => answer.evidence) }));
  byId("answers").replaceChildren(...shown.answers.map(answerCard));
  markDocumentShown();
}

function drawNote() {
  showNote(shown ? drafts.of(shown).note : "");
}

function answerCard(answer) {
  return element(
    "li",
    { className: gradeButton(answer.grade)?.classList.contains("relevant") ? "relevant" : "" },
    element("bdi", { className: "hint" }, answer.assessor),
    element("strong", { dir: "auto" }, answer.cannot_judge ? _("Cannot judge: {reason}", { reason: answer.cannot_judge }) : describe(answer)),
    answer.note && element("span", { dir: "auto" }, answer.note),
    answer.evidence && element("q", { dir: "auto" }, answer.evidence),
  );
}

function drawDecision(item) {
  const decision = item?.judgment;
  markGiven(decision);
  byId("decided").hidden = !decision;
  if (!decision) return;
  const next = item.reopened ? _("Reopened: a grade has changed since. Decide it again.") : _("Press a grade to change it.");
  byId("decided").textContent = _("Decided by {name}: {answer}. {next}", { name: decision.assessor, answer: describe(decision), next });
}

function drawProgress() {
  const total = queue.items?.length;
  byId("progress").hidden = !total;
  if (!total) return;
  Object.assign(byId("progress-bar"), { max: total, value: queue.decided });
  byId("progress-text").textContent = _("{done:,} of {pairs} decided", { done: queue.decided, pairs: counted(total, "pair") });
}

function drawPause() {
  const { fault, items, isAtEnd } = queue;
  let [heading, reason] = ["", _("Loading…")];
  if (isAtEnd) {
    const skipped = items.length - queue.decided;
    heading = items.length ? _("That was the last one") : _("Nothing to decide");
    reason = skipped
      ? _("You left {pairs} unchanged. Press M to look for more.", { pairs: counted(skipped, "pair") })
      : _("Press M to look for more.");
  } else if (fault instanceof Refusal) [heading, reason] = [_("This cannot be shown"), fault.message];
  else if (fault) [heading, reason] = [_("Waiting for the server"), _("You have been through all that was loaded. More comes when the server is back.")];
  showPause(heading, reason);
}

/** Do something to the queue, show the result, and leave the keys ready to scroll the document. */
function act(change, announcement = "") {
  if (!outbox.attempt(change)) return false;
  showNews();
  draw();
  byId("document").focus({ preventScroll: true });
  announce(`${announcement} ${shown ? `${shownTopic.title}: ${shown.document.title || shown.doc_id}` : ""}`);
  return true;
}

function undo() {
  const undone = queue.lastDecided.judgment;
  if (act(() => queue.undo(), _("Undone."))) showNews(_("Undone: {change}.", { change: undone ? describe(undone) : _("taking the decision back") }));
}

onClicks({
  undo,
  back: () => act(() => queue.step(-1)),
  skip: () => act(() => queue.step(1), _("Skipped.")),
  "take-back": () => act(() => queue.takeBack(), _("Taken back.")),
  "look-again": () => act(() => queue.restart()),
  ...frameClicks,
});
onGrade((grade) => act(() => queue.decide({ grade, seconds: stopwatch.seconds }), `${describe({ grade })}.`));
byId("note").addEventListener("input", () => shown && outbox.attempt(() => drafts.set(shown, { note: byId("note").value })));
drafts.onChangeInAnotherTab(drawNote);
addEventListener("focus", () => queue.refresh());
setInterval(() => document.hidden || queue.refresh(), POLL_MS);
listenForKeys();
act(() => queue.restart());
