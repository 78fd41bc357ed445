// Keeps the ticked runs in the address, so that sorting, paging, reloading and other views keep them.

const VIEW = /\/(leaderboard|compare|audit)$/;
const ticked = () => new URL(location).searchParams.getAll("run");

function setRuns(fields, runs) {
  fields.delete("run");
  for (const run of runs) fields.append("run", run);
}

function withRuns(address, runs) {
  const url = new URL(address);
  setRuns(url.searchParams, runs);
  return url;
}

for (const box of document.querySelectorAll(".tick")) {
  box.addEventListener("change", () => {
    const others = ticked().filter((run) => run !== box.value);
    const runs = box.checked ? [...others, box.value] : others;
    history.replaceState(null, "", withRuns(location, runs));
    for (const link of document.querySelectorAll("main a[href]:not([data-clears-ticks])")) {
      if (VIEW.test(link.pathname ?? "")) link.href = withRuns(link.href, runs);
    }
  });
}

for (const form of document.querySelectorAll("main form:not([method=post])")) {
  form.addEventListener("formdata", (event) => setRuns(event.formData, ticked()));
}

// Curves that are already drawn are of the runs that were ticked before.
document.getElementById("redraw")?.addEventListener("click", (event) => {
  if (event.target.search === location.search) setTimeout(() => location.reload());
});
