// Follows a running job, and reloads the page for its report.

const POLL_MILLISECONDS = 300;
const bar = document.getElementById("job");

async function follow() {
  try {
    const job = await (await fetch(bar.dataset.url)).json();
    if (job.state !== "running") return location.reload();
    bar.value = job.share_done;
  } catch {
    // The server is away. Once it is back, it says what became of the job.
  }
  setTimeout(follow, POLL_MILLISECONDS);
}

if (bar) follow();
