// Readies the browser for a reload during an outage. No page that holds anybody's work is kept.

const ROOT = new URL("../../", import.meta.url);
const PAGES = ["judge", "my-judgments"];
const KEPT = ["offline", "static/style.css", "static/offline/retry.js"];

async function register() {
  const cache = await caches.open("workbench-offline");
  await cache.addAll(KEPT.map((path) => new URL(path, ROOT)));
  for (const page of PAGES) await navigator.serviceWorker.register(new URL("offline-worker.js", ROOT), { scope: new URL(page, ROOT) });
}

// Service workers need HTTPS, which a lab's own network may lack. There, a reload asks first.
register().catch(() => addEventListener("beforeunload", (event) => navigator.onLine || event.preventDefault()));
