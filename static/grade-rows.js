// Lists whose rows have grade buttons. Each press loads the page again.

const SCROLL_KEY = `scroll ${location.pathname}`;

// The second half of a double click may land on the new page, and there on another row.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[data-grade-row]")) event.preventDefault();
});

addEventListener("submit", (event) => {
  if (event.target.matches("[data-grade-row]")) sessionStorage.setItem(SCROLL_KEY, scrollY);
});

// The list stays where it was, unless there is a refusal to read at the top.
addEventListener("DOMContentLoaded", () => {
  const top = sessionStorage.getItem(SCROLL_KEY);
  sessionStorage.removeItem(SCROLL_KEY);
  if (top && !document.querySelector(".notice.problem")) scrollTo({ top: Number(top), behavior: "instant" });
});
