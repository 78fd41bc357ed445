// The judging page: connects its buttons to the work, and draws whatever comes of them.

import { isOfRemarks } from "./answers.js";
import { isShutOut, Refusal } from "./api.js";
import { announce, byId, onClicks, showNews } from "./dom.js";
import { Drafts, joined } from "./drafts.js";
import { announceScaleChange, frameClicks, showNote, showPause } from "./frame.js";
import { Guidelines } from "./guidelines.js";
import { highlightPattern } from "./highlights.js";
import { listenForKeys, markDocumentShown } from "./keys.js";
import { _, counted, ngettext } from "./messages.js";
import { Outbox } from "./outbox.js";
import { fetchPair, topicOf } from "./pairs.js";
import { PrefetchQueue } from "./prefetch.js";
import { describe, markGiven, onGrade } from "./scale.js";
import { Stopwatch } from "./stopwatch.js";
import { highlight, showDocument, showTopic } from "./texts.js";
import { TopicWork } from "./topic-work.js";
import { searchForTwins, showTwin } from "./twins.js";
import { Work } from "./work.js";

const LONGEST_EVIDENCE = 20_000;

const drafts = new Drafts("judgments");
const outbox = new Outbox({ onTried: () => queue.sync(), onReply, onOtherTab: () => (work.isOutdated = true) });
const queue = new PrefetchQueue(outbox, drafts, onSync);
const topicWork = new TopicWork(outbox, markWords);
const work = new Work(outbox, queue, topicWork, drafts);
const guidelines = new Guidelines(outbox);
const stopwatch = new Stopwatch();

let shown = null; // the item on the page, which is the only one that a key can judge
let shownDifferences = null;
let shownTopicId = null;
let shownTopic = null;

function onSync(reply) {
  draw();
  if (!reply) return;
  if (reply.practice) return location.reload();
  topicWork.refresh();
  // Whatever fails here is tried again at the next sync.
  const search = searchForTwins(reply.items[0]?.topic_id, () => queue.sync());
  for (const step of [follow(reply), guidelines.update(reply.guidelines), work.catchUp(draw), search]) step.catch(() => {});
}

/** Follow the coordinator's changes to the scale and to the topic's text. */
async function follow({ scale, topic_versions: versions }) {
  await announceScaleChange(scale, draw);
  for (const [topicId, version] of Object.entries(versions)) {
    const item = queue.items.find((one) => one.topic_id === topicId && one.document);
    if (item && topicOf(item).version !== version) await fetchPair(item).then(draw);
  }
}

function onReply(body, reply) {
  work.onReply(body, reply);
  if (!reply) queue.sync({ mayDropFirst: true });
}

function draw() {
  const isStopped = isShutOut(queue.fault);
  const item = work.current?.document && !isStopped ? work.current : null;
  const differences = showTwin(work.isLookingBack ? null : item, (twin) => work.answerTo(twin));
  if (item !== shown) showItem(item, differences);
  else if (item && differences !== shownDifferences) redrawDocument(differences);
  if (item && topicOf(item) !== shownTopic) {
    drawTopic();
    markWords();
    showNews(_("The coordinator has changed this topic's text. Read it again before you go on."));
  }
  drawDraft();
  byId("pause").hidden = Boolean(item);
  if (!item) drawPause();
  for (const button of document.querySelectorAll("[data-needs-document]")) button.disabled = !item;
  byId("later").disabled = !item || work.isLookingBack;
  byId("undo").disabled = !work.canUndo || isStopped;
  byId("back").disabled = !work.canGoBack || isStopped;
  byId("forward").disabled = !work.isLookingBack;
  const given = item && work.isLookingBack ? item.judgment : null;
  markGiven(given);
  byId("looking-back").hidden = !given;
  byId("given").textContent = given ? describe(given) : "";
  byId("last").textContent = work.lastChange ? _("Last: {answer}", { answer: describe(work.lastChange.after) }) : "";
}

function showItem(item, differences = null) {
  [shown, shownDifferences] = [item, differences];
  // These ask about the document that was shown when they opened.
  for (const id of ["cannot-dialog", "give-back-dialog"]) byId(id).close();
  byId("cannot-form").reset();
  byId("document-body").hidden = !item;
  byId("new-topic").hidden = !item || shownTopicId === null || shownTopicId === item.topic_id || work.isLookingBack;
  if (item && item.topic_id !== shownTopicId) {
    shownTopicId = item.topic_id;
    byId("topic").hidden = false;
    drawTopic();
    topicWork.open(item.topic_id);
  }
  if (item) {
    showDocument(item.doc_id, item.document, differences);
    stopwatch.restart();
    scrollTo(0, 0);
  }
  byId("note-row").hidden = true;
  markWords();
  markDocumentShown();
}

/** The document's twin has come to light, or gone, while it is being read. */
function redrawDocument(differences) {
  const { scrollTop } = byId("document");
  shownDifferences = differences;
  showDocument(shown.doc_id, shown.document, differences);
  byId("document").scrollTop = scrollTop;
  markWords();
}

function drawTopic() {
  shownTopic = topicOf(shown);
  showTopic(shown.topic_id, shownTopic);
  byId("new-topic-title").textContent = byId("topic-title").textContent;
}

function drawDraft() {
  const { note = "", evidence = "" } = shown ? drafts.of(shown) : {};
  showNote(note);
  byId("evidence-row").hidden = !evidence;
  if (byId("evidence").textContent === evidence) return;
  byId("evidence").textContent = evidence;
  markWords();
}

function markWords() {
  if (!shown) return;
  highlight(highlightPattern({ title: topicOf(shown).title, ownWords: topicWork.words, passages: [drafts.of(shown).evidence] }));
}

function drawPause() {
  const { waiting, fault } = queue;
  let [heading, reason] = ["", _("Loading…")];
  if (fault instanceof Refusal) [heading, reason] = [_("Judging has stopped"), fault.message];
  else if (fault) [heading, reason] = [_("Waiting for the server"), _("You have judged all that was loaded. Judging goes on when the server is back.")];
  else if (outbox.isHeldUp) [heading, reason] = [_("Waiting for the server"), _("Judging goes on when your work has been saved.")];
  else if (waiting?.excluded && !work.current) [heading, reason] = [_("No more work for you"), _("The coordinator has ended your part in this campaign. Ask them if you expected more work.")];
  else if (waiting && !work.current) [heading, reason] = [_("Nothing to judge just now"), whyNoWork(waiting)];
  showPause(heading, reason);
  if (waiting && !work.current) {
    byId("topic").hidden = byId("progress").hidden = true;
    shownTopicId = null;
  }
}

function whyNoWork({ for_text: forText, with_others: withOthers }) {
  const reasons = [];
  if (forText) reasons.push(_("The coordinator has yet to add the text for {pairs}.", { pairs: counted(forText, "pair") }));
  if (withOthers) {
    reasons.push(ngettext("{count:,} pair still to be judged is for other assessors.", "{count:,} pairs still to be judged are for other assessors.", withOthers));
  }
  return `${reasons.join(" ") || _("No pair is left to judge. Thank you.")} ${_("New work appears here by itself.")}`;
}

/** Do something to the work, show the result, and leave the keys ready to scroll the document. */
function act(change, announcement = "") {
  if (!outbox.attempt(change)) return false;
  showNews();
  draw();
  byId("document").focus({ preventScroll: true });
  const topic = byId("new-topic").hidden ? "" : `${_("New topic:")} ${shownTopic.title}. `;
  announce(`${announcement} ${topic}${shown ? shown.document.title || _("Document {id}", { id: shown.doc_id }) : ""}`);
  if (work.isLookingBack) work.catchUp(draw).catch(() => {}); // tried again at the next sync
  return true;
}

function answer(verdict) {
  const given = { grade: null, cannot_judge: "", ...verdict, seconds: stopwatch.seconds };
  act(() => work.answer(given), `${describe(given)}.`);
}

function type(remarks) {
  outbox.attempt(() => drafts.set(shown, { ...drafts.of(shown), ...remarks }));
}

function saveDraft() {
  if (work.isLookingBack) outbox.attempt(() => work.saveDraft());
}

function setEvidence(evidence) {
  type({ evidence });
  getSelection().removeAllRanges();
  saveDraft();
  draw();
}

function takeEvidence() {
  const selection = getSelection();
  const isInDocument = !selection.isCollapsed && byId("document-body").contains(selection.anchorNode);
  if (!isInDocument) return showNews(_("Select a passage of the document first."));
  const evidence = joined(drafts.of(shown).evidence, selection.toString().trim(), "evidence");
  if (evidence.length > LONGEST_EVIDENCE) return showNews(_("That is too much to keep as evidence. Select a shorter passage."));
  showNews();
  setEvidence(evidence);
}

function undo() {
  const change = work.lastChange;
  // Whatever is brought back is drawn afresh, even if it is the pair on the page.
  const takeBack = () => {
    work.undo();
    showItem(null);
  };
  if (!act(takeBack, _("Undone."))) return;
  showNews(_("Undone: {change}.", { change: isOfRemarks(change) ? _("the change to your note or evidence") : describe(change.after) }));
}

onClicks({
  undo,
  back: () => act(() => work.step(-1)),
  forward: () => act(() => work.step(1)),
  resume: () => act(() => work.step(Infinity)),
  later: () => act(() => work.putOff(), _("Put off.")),
  "cannot-judge": () => byId("cannot-dialog").showModal(),
  ...frameClicks,
  "take-evidence": takeEvidence,
  "clear-evidence": () => setEvidence(""),
  "give-back": () => byId("give-back-dialog").showModal(),
  "confirm-give-back": () => shown && act(() => work.giveBack()),
});
onGrade((grade) => answer({ grade }));
byId("guidelines-dialog").addEventListener("close", () => stopwatch.restart());
byId("note").addEventListener("input", () => shown && type({ note: byId("note").value }));
byId("note").addEventListener("blur", saveDraft);
addEventListener("pagehide", saveDraft);
drafts.onChangeInAnotherTab(drawDraft);
byId("cannot-form").addEventListener("submit", (event) => {
  const reason = byId("cannot-reason").value.trim();
  if (event.submitter?.formNoValidate) return;
  event.preventDefault();
  byId("cannot-dialog").close();
  if (shown) answer({ cannot_judge: reason });
});

/** Another tab or device may have judged the pair that this one is showing, or changed an earlier one. */
function comeBack() {
  if (document.hidden) return;
  work.isOutdated = true;
  queue.sync({ mayDropFirst: true });
}
document.addEventListener("visibilitychange", comeBack);
addEventListener("focus", comeBack);
listenForKeys();

const asked = Object.fromEntries(new URLSearchParams(location.search));
if (asked.topic_id && asked.doc_id) work.open({ topic_id: asked.topic_id, doc_id: asked.doc_id });
history.replaceState(null, "", location.pathname);
byId("document").focus();
if (outbox.pending().length) queue.sync(); // sending may hang, and need not hold up the next document
outbox.send();
