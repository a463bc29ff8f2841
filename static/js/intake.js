// Redraws the setup form when a choice changes what it should show, as its preview button does.

const form = document.querySelector("form.setup");
const state = document.querySelector(".setup-state");
const DONE_MS = 2000;

let isUnderway = false;
let isOutdated = false;
let isLeaving = false;
let clearing;

function say(text, { briefly = false } = {}) {
  clearTimeout(clearing);
  state.textContent = text;
  if (briefly) clearing = setTimeout(say, DONE_MS, "");
}

async function newerForm() {
  const response = await fetch(location.pathname, { method: "POST", body: new FormData(form) });
  return new DOMParser().parseFromString(await response.text(), "text/html").querySelector("form.setup");
}

async function redraw() {
  if (isUnderway) return;
  isUnderway = true;
  form.ariaBusy = "true";
  say("Reading your table…");
  let newer;
  // An answer that knows nothing of what was chosen meanwhile would wipe it.
  do {
    isOutdated = false;
    newer = await newerForm().catch(() => null);
  } while (newer && isOutdated && !isLeaving);
  isUnderway = false;
  form.ariaBusy = null;
  if (isLeaving) return;
  if (!newer) return say("The preview could not be updated. Press the preview button below.");
  const focused = document.activeElement.id;
  form.replaceChildren(...newer.childNodes);
  form.dispatchEvent(new CustomEvent("autosaved", { detail: { isCurrent: true } }));
  (form.querySelector('[aria-invalid="true"]') ?? document.getElementById(focused))?.focus();
  say("The preview is up to date.", { briefly: true });
}

form.addEventListener("input", () => (isOutdated = true));
form.addEventListener("submit", () => (isLeaving = true));
window.addEventListener("pageshow", () => (isLeaving = false));
// On the window, so that a file over the limit has been turned away by now.
window.addEventListener("change", ({ target }) => {
  if (target.closest("[data-redraws]") && (target.type !== "file" || target.files.length)) redraw();
});
