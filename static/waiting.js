// Follows the making of a slow page, and reloads to collect it.

const RETRY_MILLISECONDS = 1000;
const bar = document.getElementById("waiting");
const hint = bar.nextElementSibling;
const usualHint = hint.textContent;

async function follow() {
  try {
    // The server holds each of these for a moment, so they need no pause between them.
    const reply = await fetch(location.href, { headers: { "Workbench-Ticket": bar.dataset.ticket } });
    const state = reply.ok ? await reply.json() : { ready: true };
    if (state.ready) return location.reload();
    if (state.share_done !== null) bar.value = state.share_done;
    hint.textContent = usualHint;
    follow();
  } catch {
    hint.textContent = hint.dataset.unreachable;
    setTimeout(follow, RETRY_MILLISECONDS);
  }
}

follow();
