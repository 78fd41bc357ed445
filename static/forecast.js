// Asks for the current forecast, and puts it in the place of one that predates some judgments.

const notice = document.getElementById("behind");
const reply = await fetch(notice.querySelector("a").href).catch(() => null);
if (reply?.ok && !reply.redirected) {
  const current = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of [".lead", "#next-step", "#forecast"]) {
    const shown = document.querySelector(part);
    // A form that somebody is filling in stays as it is.
    if (part !== "#next-step" || !shown.contains(document.activeElement)) {
      shown.replaceWith(current.querySelector(part) ?? "");
    }
  }
  notice.remove();
}
