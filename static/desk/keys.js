// Keys press the visible, enabled button or label whose data-key names them.

let documentShownAt = 0;

/** Keys that were pressed before now, while the page was busy, were not meant for this document. */
export function markDocumentShown() {
  documentShownAt = performance.now();
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open]")) return;
    // A held Enter would press a focused button again and again.
    if (event.repeat && event.key === "Enter" && event.target.closest("button")) event.preventDefault();
    if (event.target.closest("input, textarea, select")) return leaveField(event);
    const name = keyName(event);
    const button = name && document.querySelector(`[data-key="${CSS.escape(name)}"]:not(:disabled)`);
    if (!button || button.closest("[hidden]")) return;
    event.preventDefault();
    if (event.repeat && !("repeats" in button.dataset)) return;
    if ("needsDocument" in button.dataset && event.timeStamp < documentShownAt) return;
    button.click();
    if (button.matches("button")) button.animate({ boxShadow: ["0 0 0 3px var(--accent)", "0 0 0 3px transparent"] }, 400);
  });
}

function leaveField(event) {
  const isDone = event.key === "Escape" || (event.key === "Enter" && event.target.matches("input"));
  if (!isDone || event.isComposing) return;
  event.preventDefault();
  document.getElementById("document").focus();
}

function keyName({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // An input method or a non-Latin layout hides the letter, but not which key it is on.
  const isHidden = key === "Process" || key === "Unidentified" || /^[^\x00-\x7f]$/u.test(key);
  const [, onKey] = code.match(/^(?:Key|Digit|Numpad)(.)$/) ?? [];
  // French keyboards have symbols on the unshifted digit keys.
  const isBareDigit = code.startsWith("Digit") && !shiftKey;
  let name = ((isHidden && !shiftKey) || isBareDigit ? onKey : null) ?? key;
  if (isHidden && shiftKey && code === "Slash") name = "?";
  name = name.length === 1 ? name.toLowerCase() : name;
  if (ctrlKey || metaKey || altKey) return name === "z" && !altKey && !shiftKey ? "u" : null;
  return shiftKey && name.startsWith("Arrow") ? null : name;
}
