// Adds, removes and puts back repeated rows without leaving the page.

import { controlOf, newKey } from "./dom.js";

const TEMPLATE_KEY = "NEW.ROW";

const stateOf = (row) => row.querySelector(":scope > input");

export function addRow(list, key = newKey()) {
  const template = list.querySelector(":scope > template");
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll(TEMPLATE_KEY, key));
  renumber(list);
  return template.previousElementSibling;
}

export function watchRows(form) {
  form.addEventListener("click", (event) => {
    const button = event.target.closest("[data-rows] button:is([name=add], [name=remove], [name=restore])");
    if (!button) return;
    event.preventDefault();
    // The second click of a double click would land on whatever the first has put there.
    if (event.detail > 1) return;
    const list = button.closest("[data-rows]");
    const row = button.name === "add" ? addRow(list) : button.closest("[data-row]");
    const isRemoved = button.name === "remove";
    const [card, note] = row.querySelectorAll(":scope > :is(fieldset, p)");
    stateOf(row).value = isRemoved ? "removed" : "";
    [card.hidden, note.hidden] = [isRemoved, !isRemoved];
    renumber(list);
    (isRemoved ? note : card).querySelector("button, select, textarea, input:not([type=hidden])").focus();
    stateOf(row).dispatchEvent(new Event("input", { bubbles: true }));
  });
}

// The control of that name, in a new row if its own is no longer on the page.
export function controlWithRow(form, name) {
  const [listName, key] = name.split("-");
  const list = form.querySelector(`[data-rows]#${CSS.escape(listName)}`);
  if (list && /^\w+$/.test(key) && !controlOf(form, `${listName}-${key}-state`)) addRow(list, key);
  return controlOf(form, name);
}

function renumber(list) {
  const kept = [...list.querySelectorAll(":scope > [data-row]")].filter((row) => !stateOf(row).value);
  kept.forEach((row, index) => row.querySelectorAll("[data-position]").forEach((each) => (each.textContent = index + 1)));
  const isFull = kept.length >= Number(list.dataset.rows);
  list.querySelector("[data-article]").textContent = kept.length ? "another" : "a";
  list.querySelector("button[name=add]").hidden = isFull;
  list.querySelector("[data-full]").hidden = !isFull;
}
