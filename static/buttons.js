// Buttons that ask first (data-confirm), and buttons that copy a field (data-copy).

for (const button of document.querySelectorAll("[data-confirm]")) {
  button.addEventListener("click", (event) => {
    if (!confirm(button.dataset.confirm)) event.preventDefault();
  });
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    document.getElementById(button.dataset.copy).select();
    // navigator.clipboard exists only under HTTPS, which a lab's own network may lack.
    if (document.execCommand("copy")) button.textContent = "Copied";
  });
}
