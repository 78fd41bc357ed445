// Shows the file again as soon as its encoding or a column is chosen.

const form = document.getElementById("review");
const refresh = document.getElementById("refresh");

refresh.hidden = true;
refresh.type = "button"; // so that Enter in a field imports

document.getElementById("preview").addEventListener("change", (event) => {
  if (!event.target.matches("select")) return;
  // The fragment gives the focus back to the same field.
  location.replace(`${form.action}?${new URLSearchParams(new FormData(form))}#${encodeURIComponent(event.target.name)}`);
});

form.elements[decodeURIComponent(location.hash.slice(1))]?.focus();
