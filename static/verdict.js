// Tells a coordinator at the desk how the verdict that they are judging for is coming on.

const POLL_MILLISECONDS = 1000;
const line = document.getElementById("verdict-progress");
let shown = null;

async function follow() {
  try {
    const reply = document.hidden ? null : await fetch(line.dataset.url);
    const html = reply?.ok && !reply.redirected ? await reply.text() : shown;
    if (html !== shown) line.innerHTML = shown = html;
  } catch {
    // The desk itself says when the server is away.
  }
  setTimeout(follow, POLL_MILLISECONDS);
}

follow();
