// Small helpers for forms and their controls.

export const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

export const controlOf = (form, name) => form.querySelector(`[name="${CSS.escape(name)}"]`);

const squashed = (text) => text.replace(/\s+/g, " ").trim();
export const isSameText = (one, other) => squashed(one) === squashed(other);

// What a person types. A tick or a choice is not writing: it may give someone a right.
export const isWriting = (control) => ["textarea", "text", "email", "number", "date", "datetime-local"].includes(control.type);

export function isTouched(control) {
  if (isWriting(control)) return !isSameText(control.value, control.defaultValue);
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
