// The judging page: connects its buttons to the work, and draws whatever comes of them.

import { Refusal } from "./api.js";
import { announce, byId, counted } from "./dom.js";
import { Guidelines } from "./guidelines.js";
import { highlightPattern } from "./highlights.js";
import { listenForKeys, markDocumentShown } from "./keys.js";
import { Lineup, load } from "./lineup.js";
import { Outbox } from "./outbox.js";
import { Stopwatch } from "./stopwatch.js";
import { highlight, jump, showDocument, showTopic } from "./texts.js";
import { TopicWork } from "./topic-work.js";
import { Work } from "./work.js";

const LONGEST_EVIDENCE = 5000;

const outbox = new Outbox(() => lineup.sync());
const lineup = new Lineup(outbox, synced);
const topicWork = new TopicWork(outbox, markWords);
const work = new Work(outbox, lineup, topicWork);
const guidelines = new Guidelines(outbox);
const stopwatch = new Stopwatch();
const gradeButtons = [...document.querySelectorAll("[data-grade]")];

let shown = null; // the item on the page, which is the only one that a key can judge
let shownTopicId = null;

function synced(reply) {
  draw();
  if (!reply) return;
  topicWork.refresh();
  guidelines.update(reply.guidelines).catch(() => {}); // tried again at the next sync
}

function draw() {
  const current = work.current;
  const item = current?.document ? current : null;
  if (current && !item && work.isLookingBack) load(current).then(draw, () => act(() => work.step(-Infinity)));
  if (item !== shown) showItem(item);
  byId("pause").hidden = Boolean(item);
  if (!item) drawPause();
  for (const button of document.querySelectorAll("[data-needs-document]")) button.disabled = !item;
  byId("later").disabled = !item || work.isLookingBack;
  byId("undo").disabled = !work.lastAnswered;
  byId("back").disabled = !work.canGoBack;
  byId("forward").disabled = !work.isLookingBack;
  const given = item && work.isLookingBack ? item.judgment : null;
  for (const button of gradeButtons) button.classList.toggle("given", given?.grade === Number(button.dataset.grade));
  byId("looking-back").hidden = !given;
  byId("given").textContent = given ? describe(given) : "";
  byId("last").textContent = work.lastAnswered?.judgment ? `Last: ${describe(work.lastAnswered.judgment)}` : "";
}

function showItem(item) {
  shown = item;
  // These ask about the document that was shown when they opened.
  for (const id of ["cannot-dialog", "give-back-dialog"]) byId(id).close();
  byId("document-body").hidden = !item;
  byId("new-topic").hidden = !item || shownTopicId === null || shownTopicId === item.topic_id || work.isLookingBack;
  if (item && item.topic_id !== shownTopicId) {
    shownTopicId = item.topic_id;
    byId("topic").hidden = false;
    byId("topic").scrollTop = 0;
    showTopic(item.topic_id, item.topic);
    byId("new-topic-title").textContent = byId("topic-title").textContent;
    topicWork.open(item.topic_id);
  }
  if (item) {
    item.draft ??= { note: item.judgment?.note ?? "", evidence: item.judgment?.evidence ?? "" };
    showDocument(item.doc_id, item.document);
    stopwatch.restart();
    scrollTo(0, 0);
  }
  drawDraft();
  markDocumentShown();
}

function drawDraft() {
  const { note = "", evidence = "" } = shown?.draft ?? {};
  byId("note").value = note;
  byId("note-row").hidden = !note;
  byId("evidence").textContent = evidence;
  byId("evidence-row").hidden = !evidence;
  markWords();
}

function markWords() {
  if (shown) highlight(highlightPattern({ title: shown.topic.title, ownWords: topicWork.words, passages: [shown.draft.evidence] }));
}

function drawPause() {
  const { waiting, fault } = lineup;
  let [heading, reason] = ["", "Loading…"];
  if (fault instanceof Refusal) [heading, reason] = ["Judging has stopped", fault.message];
  else if (fault) [heading, reason] = ["Waiting for the server", "You have judged all that was loaded. Judging goes on when the server is back."];
  else if (waiting && !work.current) [heading, reason] = ["Nothing to judge just now", whyNoWork(waiting)];
  byId("pause-heading").textContent = heading;
  byId("pause-heading").hidden = !heading;
  byId("pause-reason").textContent = reason;
  if (waiting && !work.current) {
    byId("topic").hidden = byId("progress").hidden = true;
    shownTopicId = null;
  }
}

function whyNoWork({ for_text: forText, with_others: withOthers }) {
  const reasons = [];
  if (forText) reasons.push(`The coordinator has yet to add the text for ${counted(forText, "pair")}.`);
  if (withOthers) reasons.push(`${counted(withOthers, "pair")} still to be judged ${withOthers === 1 ? "is" : "are"} for other assessors.`);
  return `${reasons.join(" ") || "No pair is left to judge. Thank you."} New work appears here by itself.`;
}

function describe({ grade, cannot_judge: reason }) {
  const button = gradeButtons.find((one) => Number(one.dataset.grade) === grade);
  return reason ? `cannot judge (${reason})` : `${grade} ${button?.dataset.label ?? ""}`;
}

/** Do something to the work, show the result, and leave the keys ready to scroll the document. */
function act(change, said = "") {
  change();
  draw();
  byId("document").focus({ preventScroll: true });
  const topic = byId("new-topic").hidden ? "" : `New topic: ${shown.topic.title}. `;
  announce(`${said} ${topic}${shown ? shown.document.title || `Document ${shown.doc_id}` : ""}`);
}

function answer(verdict) {
  const full = { grade: null, cannot_judge: "", ...verdict, ...shown.draft, seconds: stopwatch.seconds };
  act(() => work.answer(full), `${describe(full)}.`);
}

/** A note or evidence is saved with the grade or, where there is a grade already, at once. */
function saveDraft() {
  if (!shown?.judgment || !work.isLookingBack) return;
  const { note, evidence } = shown.judgment;
  if (note === shown.draft.note && evidence === shown.draft.evidence) return;
  work.answer({ ...shown.judgment, ...shown.draft, seconds: null }, { stay: true });
}

function setEvidence(passage) {
  shown.draft.evidence = passage.trim().slice(0, LONGEST_EVIDENCE);
  getSelection().removeAllRanges();
  drawDraft();
  saveDraft();
}

function takeEvidence() {
  const selection = getSelection();
  const isInDocument = !selection.isCollapsed && byId("document-body").contains(selection.anchorNode);
  if (isInDocument) return setEvidence(selection.toString());
  byId("last").textContent = "Select a passage of the document first.";
  announce(byId("last").textContent);
}

function undo() {
  // Whatever is brought back is drawn afresh, even if it is the pair on the page.
  act(() => {
    work.undo();
    showItem(null);
  }, "Undone.");
}

const clicks = {
  undo,
  back: () => act(() => work.step(1)),
  forward: () => act(() => work.step(-1)),
  resume: () => act(() => work.step(-Infinity)),
  later: () => act(() => work.putOff(), "Put off."),
  "cannot-judge": () => byId("cannot-dialog").showModal(),
  "add-note": () => {
    byId("note-row").hidden = false;
    byId("note").focus();
  },
  "take-evidence": takeEvidence,
  "clear-evidence": () => setEvidence(""),
  "next-highlight": () => jump(1),
  "previous-highlight": () => jump(-1),
  "give-back": () => byId("give-back-dialog").showModal(),
  "confirm-give-back": () => shown && act(() => work.giveBack()),
  "show-keys": () => byId("keys-dialog").showModal(),
};
for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", click);
for (const button of gradeButtons) {
  // The second half of a double click would judge a document that nobody has read.
  button.addEventListener("click", (event) => event.detail < 2 && answer({ grade: Number(button.dataset.grade) }));
}
byId("guidelines-dialog").addEventListener("close", () => stopwatch.restart());
byId("note").addEventListener("input", () => shown && (shown.draft.note = byId("note").value));
byId("note").addEventListener("blur", saveDraft);
byId("cannot-form").addEventListener("submit", (event) => {
  const reason = byId("cannot-reason").value.trim();
  if (event.submitter?.formNoValidate) return;
  byId("cannot-dialog").close();
  if (shown) answer({ cannot_judge: reason });
  event.preventDefault();
  byId("cannot-form").reset();
});
// Another tab or window may have judged the pair that this one is showing.
const comeBack = () => document.hidden || lineup.sync({ mayDropFirst: true });
document.addEventListener("visibilitychange", comeBack);
addEventListener("focus", comeBack);
listenForKeys();

const asked = Object.fromEntries(new URLSearchParams(location.search));
if (asked.topic_id && asked.doc_id) work.revisit({ topic_id: asked.topic_id, doc_id: asked.doc_id });
history.replaceState(null, "", location.pathname);
byId("document").focus();
await outbox.send();
if (!outbox.pending().length) work.recall().then(draw, () => {});
