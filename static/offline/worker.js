// A service worker that answers with what register.js has kept, but only when the server does not.

const PROXY_HAS_NO_ANSWER = [502, 504];
const OFFLINE_PAGE = new URL("offline", location).href;

addEventListener("install", (event) => {
  // Where the browser can, the desk's own calls do not pass through here at all.
  event.addRoutes?.({ condition: { requestMode: "cors", requestDestination: "" }, source: "network" });
  skipWaiting();
});

addEventListener("fetch", (event) => {
  const { method, mode, destination, url } = event.request;
  if (method !== "GET") return;
  if (mode === "navigate") event.respondWith(fetchOrKept(event.request, OFFLINE_PAGE));
  else if (["style", "script"].includes(destination)) event.respondWith(fetchOrKept(event.request, url));
});

async function fetchOrKept(request, keptUrl) {
  const reply = await fetch(request).catch(() => Response.error());
  const hasFailed = reply.type === "error" || PROXY_HAS_NO_ANSWER.includes(reply.status);
  return (hasFailed && (await caches.match(keptUrl, { ignoreVary: true }))) || reply;
}
