// Keeps a copy of each form in the browser until the server has it, so that an ended session,
// a dropped connection or a closed tab loses nothing.

const { user, saved } = document.body.dataset;
const PREFIX = "esr-desk ";

const keyFor = (path) => `${PREFIX}${user} ${path}`;
const isTyped = (control) => control.name && !["hidden", "password", "file", "submit"].includes(control.type);
const isTicked = (control) => ["checkbox", "radio"].includes(control.type);
const nameOf = (control) => (isTicked(control) ? `${control.name}=${control.value}` : control.name);
const valueOf = (control) => (isTicked(control) ? control.checked : control.value);

export function forgetSaved() {
  if (saved) localStorage.removeItem(keyFor(saved));
  document.querySelector('form[action$="/logout"]')?.addEventListener("submit", () => {
    for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  });
}

export function keepCopy(form) {
  if (!user) return;
  const key = keyFor(new URL(form.getAttribute("action") ?? "", location.href).pathname);
  const controls = () => [...form.elements].filter(isTyped);
  const store = () => {
    const values = Object.fromEntries(controls().map((control) => [nameOf(control), valueOf(control)]));
    localStorage.setItem(key, JSON.stringify({ version: form.elements.version?.value, values }));
  };

  const copy = JSON.parse(localStorage.getItem(key));
  form.addEventListener("input", store);
  form.addEventListener("autosaved", ({ detail }) => (detail.isCurrent ? localStorage.removeItem(key) : store()));
  // A page that answers this very form already holds what was typed.
  if (copy && !form.matches("[data-refused], [data-changed]")) restore(form, controls(), copy, key);
}

function restore(form, controls, copy, key) {
  const byName = new Map(controls.map((control) => [nameOf(control), control]));
  const differing = Object.entries(copy.values).filter(([name, value]) =>
    byName.has(name) ? valueOf(byName.get(name)) !== value : value,
  );
  if (!differing.length) return localStorage.removeItem(key);

  // Text is put back only over the version that it was typed on. Otherwise it is shown beside it.
  const fits = ([name]) => byName.has(name) && copy.version === form.elements.version?.value;
  const restored = differing.filter(fits);
  const leftOver = differing.filter((entry) => !fits(entry) && typeof entry[1] === "string" && entry[1]);
  for (const [name, value] of restored) {
    const control = byName.get(name);
    control[isTicked(control) ? "checked" : "value"] = value;
  }

  const notice = element("div", "notice", "");
  notice.role = "status";
  if (restored.length) notice.append(element("p", "", "What you typed earlier had not been saved, and is back in the form."));
  if (leftOver.length) notice.append(element("p", "", "You typed this earlier, and it was not saved. Copy in what you need:"));
  notice.append(...leftOver.map(([, text]) => element("p", "written", text)));
  if (notice.children.length) form.prepend(notice);
  if (restored.length) form.dispatchEvent(new Event("input"));
}

const element = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });
