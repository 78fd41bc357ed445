// The offline page stands at the address that was asked for, and loads it once the server answers.

const RETRY_MS = 2000;

setInterval(async () => {
  const reply = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  if (reply && reply.status < 500) location.reload();
}, RETRY_MS);
