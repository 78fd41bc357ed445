// Shows the file again as soon as a choice changes how it is read.

const form = document.getElementById("review");
const refresh = document.getElementById("refresh");

refresh.hidden = true;
refresh.type = "button"; // so that Enter in a field imports

form.addEventListener("change", (event) => {
  if (!event.target.matches("#preview :is(select, [type=checkbox]), #teams :is(select, input), [name=order]")) return;
  // The fragment gives the focus back to the same field.
  location.replace(`${form.action}?${new URLSearchParams(new FormData(form))}#${encodeURIComponent(event.target.name)}`);
});

form.elements[decodeURIComponent(location.hash.slice(1))]?.focus?.();
