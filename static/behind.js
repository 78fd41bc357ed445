// Asks for the current page, and puts its results in the place of those that predate some judgments.

const PARTS = ".lead, [data-replaced]";
const notice = document.getElementById("behind");
const reply = await fetch(notice.querySelector("a").href).catch(() => null);
if (reply?.ok && !reply.redirected) {
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const current = page.querySelectorAll(PARTS);
  document.querySelectorAll(PARTS).forEach((shown, place) => {
    // A form that somebody is filling in stays as it is.
    if (!shown.querySelector(":is(input, select):focus")) shown.replaceWith(current[place] ?? "");
  });
  notice.remove();
}
