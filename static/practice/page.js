// Practice at the desk: a grade is followed by the right one, which only the server knows.

import { get, isShutOut, Refusal } from "../desk/api.js";
import { announce, byId, onClicks, showNews } from "../desk/dom.js";
import { announceScaleChange, frameClicks, showPause } from "../desk/frame.js";
import { Guidelines } from "../desk/guidelines.js";
import { highlightPattern } from "../desk/highlights.js";
import { listenForKeys, markDocumentShown } from "../desk/keys.js";
import { _ } from "../desk/messages.js";
import { Outbox } from "../desk/outbox.js";
import { fetchPair, idsOf, keyOf, topicOf } from "../desk/pairs.js";
import { describe, gradeButtons, markGiven, onGrade, shownScale } from "../desk/scale.js";
import { highlight, showDocument, showTopic } from "../desk/texts.js";

const POLL_MS = 3000;

const outbox = new Outbox({ onTried: sync });
const guidelines = new Guidelines(outbox);

let practice = null; // the server's last reply
let items = [];
let current = null; // null once the result is to be shown
let shown = null;
let fault = null;
let syncs = 0;

const isAnswered = (item) => item.grade !== null;
const answered = () => items.filter(isAnswered);
const firstOpen = () => (practice.due && items.find((item) => !isAnswered(item))) || null;

async function sync() {
  const turn = ++syncs;
  try {
    const reply = await get("practice");
    if (turn !== syncs) return;
    takeIn(reply);
    draw();
    await Promise.all([guidelines.update(reply.guidelines), announceScaleChange(reply.scale, draw)]);
    for (let item; turn === syncs && (item = items.find((one) => !one.document)); draw()) {
      item.document = (await fetchPair(item, "practice/pair")).document;
    }
  } catch (error) {
    // An outage does not open a desk that has been shut.
    if (!isShutOut(fault)) fault = error;
    draw();
  }
}

/** The pair being read stays, unless the coordinator has removed it or granted another attempt. */
function takeIn(reply) {
  const held = new Map(reply.attempt === practice?.attempt ? items.map((item) => [keyOf(item), item]) : []);
  items = reply.items.map((item) => Object.assign(held.get(keyOf(item)) ?? {}, item));
  [practice, fault] = [reply, null];
  if (!items.includes(current)) current = firstOpen();
}

function draw() {
  const item = current?.document && !isShutOut(fault) ? current : null;
  if (item !== shown) showItem(item);
  const unsent = item && outbox.pending().find(({ body }) => keyOf(body) === keyOf(item))?.body;
  for (const button of document.querySelectorAll("[data-needs-document]")) button.disabled = !item;
  if (item && (unsent || isAnswered(item))) for (const button of gradeButtons()) button.disabled = true;
  markGiven(unsent ?? item);
  for (const id of ["topic", "document-body"]) byId(id).hidden = !item;
  byId("pause").hidden = Boolean(item);
  if (!item) showPause(...whyNoDocument());
  byId("back").disabled = !previous();
  if (!practice) return;
  drawProgress(item);
  drawFeedback(item);
}

function showItem(item) {
  shown = item;
  if (!item) return;
  showTopic(item.topic_id, topicOf(item));
  showDocument(item.doc_id, item.document);
  highlight(highlightPattern({ title: topicOf(item).title, passages: [] }));
  markDocumentShown();
}

function drawProgress(item) {
  const [done, total] = [answered().length, items.length];
  byId("progress").hidden = !total;
  Object.assign(byId("progress-bar"), { max: total || 1, value: done });
  byId("progress-text").textContent = _("Practice: {done} of {total}", { done, total });
  const intro = practice.pass_mark
    ? _("Practise first. You see the answer after each grade, and need {mark}% right.", { mark: practice.pass_mark })
    : _("Practise first. You see the answer after each grade.");
  Object.assign(byId("practice-intro"), { textContent: intro, hidden: !item || done > 0 });
}

function drawFeedback(item) {
  const [box, hasAnswer] = [byId("feedback"), Boolean(item) && isAnswered(item)];
  const wasHidden = box.hidden;
  box.hidden = !hasAnswer && (Boolean(current) || practice.due || isShutOut(fault));
  box.className = hasAnswer ? (item.grade === item.expected ? "right" : "wrong") : "";
  byId("go-on").textContent = hasAnswer ? _("Next") : _("Start judging");
  byId("feedback-text").hidden = !hasAnswer;
  if (hasAnswer) {
    const grades = { given: describe(item), expected: describe({ grade: item.expected }) };
    byId("feedback-heading").textContent =
      item.grade === item.expected ? _("Right: {expected}.", grades) : _("The answer is {expected}. You chose {given}.", grades);
    byId("explanation").textContent = item.explanation;
  }
  if (!wasHidden || box.hidden) return;
  byId("go-on").focus();
  if (hasAnswer) announce(`${byId("feedback-heading").textContent} ${item.explanation}`);
}

function whyNoDocument() {
  if (fault instanceof Refusal) return [_("Judging has stopped"), fault.message];
  if (!practice || current) return ["", fault ? _("The server cannot be reached.") : _("Loading…")];
  const total = answered().length;
  const score = total ? _("You had {right} of {total} right.", { right: practice.right, total }) : "";
  if (!practice.due) return [_("Practice is over"), score];
  const next = _("The pass mark is {mark}%. The coordinator can let you in or give you another attempt, and this page will show it.", { mark: practice.pass_mark });
  return [_("Waiting for the coordinator"), `${score} ${next}`];
}

function previous() {
  const past = answered();
  return past.includes(current) ? past[past.indexOf(current) - 1] : past.at(-1);
}

function goTo(item) {
  current = item;
  showNews();
  draw();
  if (byId("feedback").hidden) byId("document").focus({ preventScroll: true });
}

function goOn() {
  if (!current) return location.reload();
  goTo(answered()[answered().indexOf(current) + 1] ?? firstOpen());
}

const { "add-note": unused, ...readingClicks } = frameClicks; // practice has no notes
onClicks({ back: () => goTo(previous()), "go-on": goOn, ...readingClicks });
onGrade((grade) => {
  outbox.attempt(() => outbox.add("practice", { ...idsOf(shown), grade, scale: shownScale(), attempt: practice.attempt }));
  draw();
});
setInterval(() => document.hidden || sync(), POLL_MS);
listenForKeys();
byId("document").focus();
outbox.send();
