// The browser's copy of what is typed, kept until the server has it. It holds writing only.
//
// Each page that is open has its own entry for a control, so that one tab never erases another's.
// An entry has the control's name, label and text, and `over`, the texts that this person has had
// in it. Text is put back only over one of those, and otherwise shown beside it.

import { controlOf, element, holds, isWriting, labelOf, newKey } from "./dom.js";
import { controlWithRow } from "./rows.js";

const { user, saved, address } = document.body.dataset;
const PREFIX = "esr-desk ";
const THIS_PAGE = newKey();
const TEXTS_REMEMBERED = 4;

const keyFor = (path) => `${PREFIX}${user} ${path}`;
const read = (key) => JSON.parse(localStorage.getItem(key))?.entries ?? [];
const keys = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));
const isOwn = (entry) => entry.page === THIS_PAGE;
const isSameEntry = (one, other) => one.page === other.page && one.name === other.name;

function change(key, alter) {
  const { title = document.title } = JSON.parse(localStorage.getItem(key)) ?? {};
  const entries = alter(read(key));
  if (entries.length) localStorage.setItem(key, JSON.stringify({ title, entries }));
  else localStorage.removeItem(key);
}

const drop = (key, isUnwanted) => change(key, (entries) => entries.filter((entry) => !isUnwanted(entry)));
const showAtTop = (notice) => document.querySelector("main").prepend(notice);

export const forgetAll = () => keys(PREFIX).forEach((key) => localStorage.removeItem(key));
export const pagesWithCopies = () => keys(keyFor("")).map((key) => JSON.parse(localStorage.getItem(key)).title).filter(Boolean);

// After a form has been carried out. What was typed once it was on its way did not go with it.
export function forgetSaved() {
  if (!saved) return;
  const key = keyFor(saved);
  drop(key, (entry) => entry.isSent);
  if (saved !== address) showLeftOver(key, read(key).filter((entry) => entry.isLate), showAtTop);
}

// A page that no longer has its form still shows what was typed into it.
export function showOrphan() {
  if (user && !document.querySelector("[data-holds-writing]")) showLeftOver(keyFor(address), read(keyFor(address)), showAtTop);
}

export class Copy {
  constructor(form) {
    this.form = form;
    this.key = keyFor(form.getAttribute("action"));
  }

  // Returns whether the control is back at the text that it began with.
  note(control) {
    if (!user || !isWriting(control) || control.matches("[data-secret]")) return false;
    const entry = { page: THIS_PAGE, name: control.name, label: labelOf(control), text: control.value, isLate: this.hasLeft };
    const earlier = read(this.key).find((each) => isSameEntry(each, entry));
    entry.over = earlier?.over ?? [this.storedValues?.get(control.name) ?? control.defaultValue];
    const isUndone = entry.over.length === 1 && holds(control, entry.over[0]);
    change(this.key, (entries) => [...(isUndone ? [] : [entry]), ...entries.filter((each) => !isSameEntry(each, entry))]);
    return isUndone;
  }

  forget(names) {
    drop(this.key, (entry) => isOwn(entry) && names.includes(entry.name));
  }

  discard() {
    drop(this.key, isOwn);
  }

  // The server may store these values and fail to say so.
  sent(values) {
    change(this.key, (entries) => {
      for (const { name, over } of entries.filter(isOwn)) {
        if (!values.has(name) || over.includes(values.get(name))) continue;
        over.splice(1, over.length - TEXTS_REMEMBERED);
        over.push(values.get(name));
      }
      return entries;
    });
  }

  submitted(values) {
    this.sent(values);
    this.hasLeft = true;
    change(this.key, (entries) => entries.map((entry) => ({ ...entry, isSent: isOwn(entry) })));
  }

  stored(values, problems) {
    this.storedValues = values;
    drop(this.key, ({ name, text }) => !(name in problems) && values.get(name) === text);
  }

  // Returns the controls whose text it put back. `isUnsaved` tells what the page itself holds unsaved.
  restore(isUnsaved) {
    const [restored, leftOver, taken] = [[], [], []];
    for (const entry of user ? read(this.key) : []) {
      const { name, label, text, over } = entry;
      const control = text ? controlWithRow(this.form, name) : controlOf(this.form, name);
      const isThere = control && holds(control, text);
      const fits = control && !restored.includes(control) && ["", ...over].some((each) => holds(control, each));
      if (!isThere && fits) restored.push(Object.assign(control, { value: text }));
      if (!isThere && !fits && text) leftOver.push(entry);
      else if (isThere ? isUnsaved(name) : fits) taken.push({ page: THIS_PAGE, name, label, text, over });
    }
    if (user) change(this.key, () => [...taken, ...leftOver]);
    const show = (notice) => this.form.before(notice);
    if (restored.length) this.sayRestored(show, restored);
    showLeftOver(this.key, leftOver, show);
    return restored;
  }

  sayRestored(show, controls) {
    const words = `What you typed earlier had not been saved, and is back in the form: ${controls.map(labelOf).join("; ")}`;
    const notice = element("div", { className: "notice", role: "status" }, element("p", {}, words));
    const discard = () => this.form.dispatchEvent(new Event("discard")) && location.reload();
    if (!this.form.hasAttribute("data-autosave")) notice.append(discardButton(discard));
    show(notice);
  }
}

const discardButton = (onclick) => element("button", { className: "btn btn-secondary", type: "button", onclick }, "Discard this text");

function showLeftOver(key, entries, show) {
  drop(key, (entry) => !entry.text && entries.some((each) => isSameEntry(each, entry)));
  const written = entries.filter((entry) => entry.text);
  if (!written.length) return;
  const notice = element("div", { className: "notice", role: "status" }, element("p", {}, "You typed this earlier, and it was not saved. Copy what you need."));
  for (const { label, text } of written) {
    notice.append(element("p", { className: "kicker" }, label), element("blockquote", { className: "written", dir: "auto" }, text));
  }
  notice.append(
    discardButton(() => {
      drop(key, (entry) => written.some((each) => isSameEntry(each, entry)));
      notice.remove();
    }),
  );
  show(notice);
}
