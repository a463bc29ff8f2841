// Makes a form like a newer drawing of itself, in place, so that focus, the caret, the history of
// undoing and open panels all stay.

import { holds } from "./dom.js";

const LEFT_ALONE = new Set(["open", "autofocus"]);

export function morphForm(form, newer) {
  const focused = document.activeElement;
  const top = focused.getBoundingClientRect().top;
  morphChildren(form, newer);
  if (form.contains(focused)) scrollBy({ top: focused.getBoundingClientRect().top - top, behavior: "instant" });
}

// A wrapper is known by the first control in it.
function identityOf(node) {
  const own = node.id || node.getAttribute("name") || node.querySelector("[name]")?.getAttribute("name");
  return `${node.nodeName} ${own ?? node.className}`;
}

function take(unused, child) {
  const wanted = child.nodeType === Node.ELEMENT_NODE && identityOf(child);
  for (const [old, identity] of unused) if (identity === wanted && unused.delete(old)) return old;
}

function morphChildren(parent, newer) {
  const unused = new Map([...parent.children].map((child) => [child, identityOf(child)]));
  const pairs = [...newer.childNodes].map((child) => [take(unused, child), child]);
  const kept = new Set(pairs.map(([old]) => old));
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  let next = parent.firstChild;
  for (const [old, child] of pairs) {
    if (old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? child, next);
    if (old) morph(old, child);
  }
}

function morph(old, newer) {
  if (old.matches(".save-state, .upload-state")) return;
  const { value, checked } = newer;
  const isControl = old.matches("input:not([type=file]), textarea, select");
  // The server trims text, which must not take away a space that was just typed.
  const wanted = isControl && holds(old, value) ? old.value : value;
  for (const name of new Set([...old.getAttributeNames(), ...newer.getAttributeNames()])) {
    if (LEFT_ALONE.has(name) || old.getAttribute(name) === newer.getAttribute(name)) continue;
    if (newer.hasAttribute(name)) old.setAttribute(name, newer.getAttribute(name));
    else old.removeAttribute(name);
  }
  if (old.matches("template")) old.innerHTML = newer.innerHTML;
  else if (!old.matches("textarea")) morphChildren(old, newer);
  if (!isControl) return;
  if (old.value !== wanted) Object.assign(old, { defaultValue: newer.defaultValue, value: wanted });
  if (old.matches("input")) old.checked = checked;
}
