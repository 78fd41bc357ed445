// Calls to the server, made in the name of the person that the page was drawn for.

const { api: root, person, now } = document.body.dataset;
const PATIENCE_MS = 20_000;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The person's link has ended, or the browser is now signed in as somebody else. */
export const isShutOut = (error) => error?.status === 401 || error?.status === 403;

export const pageUrl = (page, query) => `${root}../${page}?${new URLSearchParams(query)}`;

export const get = (path, query = {}) => call(path, query);

export const post = (path, body) =>
  call(path, {}, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

async function call(path, query, options = {}) {
  const url = `${root}${path}?${new URLSearchParams({ ...query, as: person })}`;
  // A captive portal or a proxy's sign-in page must not pass for the server's answer.
  const reply = await fetch(url, { ...options, redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) });
  const answer = await reply.json();
  if (!reply.ok) throw new Refusal(reply.status, answer.error);
  if (answer.now) setClock(answer.now);
  return answer;
}

// Judgments are ordered by when they were made, on the server's clock, whatever this device's says.
let clockError = 0;
let lastStamp = 0;
setClock(Number(now));

function setClock(serverTime) {
  clockError = serverTime - Date.now() / 1000;
}

/** The time in seconds: later than every stamp before it, and than `after`. */
export function stamp(after = 0) {
  lastStamp = Math.max(Date.now() / 1000 + clockError, lastStamp + 0.001, after + 0.001);
  return lastStamp;
}
