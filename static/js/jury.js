// Answers at once as a team writes its sheets, and as a reader moves seats. Both work without this.

const PAUSE_MS = 120;

// Runs `work` when the changes pause, and abandons an answer that a later change has overtaken.
function onLatest(work) {
  let timer, running;
  return () => {
    clearTimeout(timer);
    running?.abort();
    running = new AbortController();
    timer = setTimeout(() => work(running.signal), PAUSE_MS);
  };
}

function countMatches(form) {
  const count = onLatest(async (signal) => {
    const lines = form.querySelectorAll("fieldset:not([hidden]) > [data-matches]");
    const request = { method: "POST", body: new URLSearchParams(new FormData(form)), headers: { "X-Autosave": "count" }, signal };
    const matches = await fetch(location.pathname, request).then((response) => response.json()).catch(() => []);
    if (signal.aborted) return;
    lines.forEach((line, position) => {
      const text = matches[position] ?? "Save to count the annotators who match.";
      if (line.textContent !== text) line.textContent = text;
    });
  });
  form.addEventListener("input", ({ target }) => {
    if (target.matches("textarea")) return;
    // The new count takes the place of a refusal of the old one.
    const seats = target.closest(".row-card")?.querySelector('[name$="-seats"][aria-invalid]');
    seats?.removeAttribute("aria-invalid");
    seats?.parentElement.querySelector(".error").replaceChildren();
    count();
  });
}

function showOutcome(form) {
  const outcome = document.getElementById("outcome");
  const update = onLatest(async (signal) => {
    // A half-typed text waits for the button, so only the seats are taken from the form.
    const address = new URL(location.href);
    address.searchParams.delete("seats");
    for (const seats of new FormData(form).getAll("seats")) address.searchParams.append("seats", seats);
    const html = await fetch(address, { signal }).then((response) => response.text()).catch(() => "");
    if (signal.aborted) return;
    const newer = new DOMParser().parseFromString(html, "text/html");
    if (!newer.getElementById("outcome")) return form.requestSubmit();
    const unfolded = new Set([...outcome.querySelectorAll("details[open] > summary")].map((each) => each.textContent));
    for (const summary of newer.querySelectorAll("summary")) summary.parentElement.open = unfolded.has(summary.textContent);
    for (const part of form.parentElement.querySelectorAll("[data-part]")) {
      part.replaceWith(newer.querySelector(`[data-part="${part.dataset.part}"]`));
    }
    history.replaceState(null, "", address);
  });
  form.addEventListener("input", ({ target }) => target.name === "seats" && update());
}

const sheets = document.querySelector("form.seats");
if (sheets) countMatches(sheets);
document.querySelectorAll("form[data-what-if]").forEach(showOutcome);
