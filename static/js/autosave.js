// Saves a form on the server as people type, and says how that went.

const PAUSE_MS = 800;
const RETRY_MS = 5000;

export function autosave(form) {
  const state = form.querySelector(".save-state");
  let timer;
  let underway = null;
  let changed = false;
  let stale = false;

  function say(text, failed = false) {
    state.textContent = text;
    state.classList.toggle("failed", failed);
  }

  function schedule(delay) {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (underway) return schedule(PAUSE_MS);
      underway = save().finally(() => (underway = null));
    }, delay);
  }

  async function save() {
    const body = new URLSearchParams([...new FormData(form)].filter(([, value]) => typeof value === "string"));
    changed = false;
    let response, answer;
    try {
      response = await fetch(form.getAttribute("action") ?? location.href, {
        method: "POST",
        body,
        headers: { "X-Autosave": "1" },
      });
      answer = await response.json();
    } catch {
      changed = true;
      say("Not saved: there is no connection. Your text is kept in this browser.", true);
      return schedule(RETRY_MS);
    }
    if (response.ok) {
      form.elements.version.value = answer.version;
      form.dispatchEvent(new CustomEvent("autosaved", { detail: { isCurrent: !changed } }));
      if (!changed) say("Saved");
      return;
    }
    changed = true;
    if (answer.csrf_token) {
      form.elements.csrf_token.value = answer.csrf_token;
      return schedule(PAUSE_MS);
    }
    stale = Boolean(answer.stale);
    say(`Not saved. ${answer.message}`, true);
    if (response.status === 401 || response.status >= 500) schedule(RETRY_MS);
  }

  function noteChange() {
    changed = true;
    if (stale) return;
    say("Saving…");
    schedule(PAUSE_MS);
  }

  form.addEventListener("input", ({ target }) => target.type !== "file" && noteChange());
  if (form.hasAttribute("data-changed")) noteChange();

  // A save that is underway brings the version that the next request must carry.
  form.addEventListener("submit", (event) => {
    clearTimeout(timer);
    changed = false;
    if (!underway) return;
    event.preventDefault();
    underway.then(() => setTimeout(() => form.requestSubmit(event.submitter)));
  });

  const isUnsaved = () => !stale && (changed || underway);

  async function saveNow() {
    clearTimeout(timer);
    await underway;
    if (changed) await save();
  }

  // Leaving straight after typing, by a link or another form, must not leave the last words behind.
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a[href]:not([target])");
    if (!link || !isUnsaved() || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    await saveNow();
    location.assign(link.href);
  });

  let isLeaving = false;
  document.addEventListener("submit", async (event) => {
    if (event.target === form || isLeaving || !isUnsaved()) return;
    event.preventDefault();
    await saveNow();
    isLeaving = true;
    event.target.requestSubmit(event.submitter);
    isLeaving = false;
  });
}
