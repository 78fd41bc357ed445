// Follows a job (data-url) or the making of a slow page (data-ticket), and reloads for the result.

const POLL_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 1000;
const LEAVING_MILLISECONDS = 10_000;
const bar = document.querySelector("progress[data-url], progress[data-ticket]");
const unreachable = document.getElementById("unreachable");
let quietUntil = 0;

// A reload would cancel a click that is half made, or whose page has yet to arrive.
for (const kind of ["pointerdown", "click"]) {
  addEventListener(kind, ({ target }) => {
    if (target.closest("a, button")) quietUntil = Date.now() + LEAVING_MILLISECONDS;
  });
}

async function readState() {
  const { url, ticket } = bar.dataset;
  if (url) {
    const job = await (await fetch(url)).json();
    return { ready: job.state !== "running", share_done: job.share_done };
  }
  const reply = await fetch(location.href, { headers: { "Workbench-Ticket": ticket } });
  return reply.ok ? reply.json() : { ready: true };
}

function reload() {
  if (Date.now() < quietUntil) setTimeout(reload, POLL_MILLISECONDS);
  else location.reload();
}

async function follow() {
  const state = await readState().catch(() => null);
  if (unreachable) unreachable.hidden = Boolean(state);
  if (!state) return setTimeout(follow, RETRY_MILLISECONDS);
  if (state.ready) return reload();
  bar.value = state.share_done ?? bar.value;
  // The server holds a slow page's polls for a moment, so they need no pause between them.
  setTimeout(follow, bar.dataset.ticket ? 0 : POLL_MILLISECONDS);
}

if (bar) follow();
