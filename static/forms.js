// What any form may have: buttons that ask first (data-confirm) or copy a field (data-copy, data-copied).

for (const button of document.querySelectorAll("[data-confirm]")) {
  button.addEventListener("click", (event) => {
    if (!confirm(button.dataset.confirm)) event.preventDefault();
  });
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    document.getElementById(button.dataset.copy).select();
    // navigator.clipboard exists only under HTTPS, which a lab's own network may lack.
    if (document.execCommand("copy")) button.textContent = button.dataset.copied;
  });
}

// A page that Back restores has used its request ids, and two tabs may have been sent the same page.
addEventListener("pageshow", () => {
  for (const input of document.querySelectorAll("[name=request_id]")) {
    input.value = crypto.getRandomValues(new Uint32Array(2)).join("-");
  }
});
