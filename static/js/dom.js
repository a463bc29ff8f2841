// Small helpers for forms and their controls.

export const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

export const newKey = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");

export const controlOf = (form, name) => form.querySelector(`[name="${CSS.escape(name)}"]`);

const squashed = (text) => text.replace(/\s+/g, " ").trim();

// Whether the control has this text, but for the spaces that the server takes out.
export function holds(control, text) {
  const tidy = control.type === "textarea" ? (each) => each.replaceAll("\r\n", "\n").trim() : squashed;
  return tidy(control.value) === tidy(text);
}

// What a person types. A tick or a choice is not writing: it may give someone a right.
export const isWriting = (control) => ["textarea", "text", "email", "number", "date", "datetime-local"].includes(control.type);

export function isTouched(control) {
  if (isWriting(control)) return !holds(control, control.defaultValue);
  if (control.options) return control.selectedIndex !== Math.max([...control.options].findIndex((each) => each.defaultSelected), 0);
  return control.checked !== control.defaultChecked;
}

// A control's label, after the legend of the row that it is in.
export function labelOf(control) {
  const own = control.closest("fieldset.field")?.querySelector("legend") ?? control.labels?.[0];
  const row = control.closest("[data-row], .row-card")?.querySelector("legend");
  const words = [row, own].filter(Boolean).map((each) => squashed(each.textContent));
  return words.join(": ");
}
