// Sends the upload form with a progress bar, which a plain post cannot show.

const form = document.getElementById("upload");
const button = form.querySelector("button");
const bar = form.querySelector("progress");
const problem = document.getElementById("upload-problem");

function show({ sending = false, message = "" }) {
  button.disabled = sending;
  bar.hidden = !sending;
  problem.hidden = !message;
  problem.textContent = message;
}

function isTooMuch() {
  const files = [...form.elements.files.files, ...form.elements.teams.files];
  const bytes = files.reduce((total, file) => total + file.size, 0);
  return files.length > Number(form.dataset.mostFiles) || bytes > Number(form.dataset.mostBytes);
}

// The server may hang up on a sender whom it does not know, before the browser sees its answer.
async function isSignedOut() {
  const reply = await fetch(form.action, { method: "HEAD" }).catch(() => null);
  return reply?.status === 401;
}

async function answer(request) {
  if (request.status === 200) {
    show({});
    location.assign(request.responseURL);
  } else if (request.status === 413) {
    show({ message: form.dataset.tooMuch });
  } else if (await isSignedOut()) {
    show({ message: form.dataset.signedOut });
  } else {
    show({ message: request.response?.querySelector(".notice.problem")?.textContent || form.dataset.lost });
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (isTooMuch()) return show({ message: form.dataset.tooMuch });
  // fetch does not report how much has been sent.
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = () => answer(request);
  show({ sending: true });
  request.send(new FormData(form));
});
