// The browser's copy of what is typed, kept until the server has it. It holds writing only.
//
// A copy has, by the name of each control: its label, its text, and `over`, the texts that this
// person has had in it. Text is put back only over one of those, and otherwise shown beside it.

import { controlOf, element, isSameText, isWriting, labelOf } from "./dom.js";
import { controlWithRow } from "./rows.js";

const { user, saved, address } = document.body.dataset;
const PREFIX = "esr-desk ";
const TEXTS_REMEMBERED = 4;

const keyFor = (path) => `${PREFIX}${user} ${path}`;
const read = (key) => JSON.parse(localStorage.getItem(key))?.fields ?? {};
const isSetAside = (name) => name.includes(" ");
const keys = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));

function change(key, alter) {
  const fields = read(key);
  alter(fields);
  if (Object.keys(fields).length) localStorage.setItem(key, JSON.stringify({ page: document.title, fields }));
  else localStorage.removeItem(key);
}

export const forgetSaved = () => saved && localStorage.removeItem(keyFor(saved));
export const forgetAll = () => keys(PREFIX).forEach((key) => localStorage.removeItem(key));
export const pagesWithCopies = () => keys(keyFor("")).map((key) => JSON.parse(localStorage.getItem(key)).page).filter(Boolean);

// A page that no longer has its form still shows what was typed into it.
export function showOrphan() {
  if (!user || document.querySelector("[data-holds-writing]")) return;
  const key = keyFor(address);
  showLeftOver(key, Object.keys(read(key)), (notice) => document.querySelector("main").prepend(notice));
}

export class Copy {
  constructor(form) {
    this.form = form;
    this.key = keyFor(form.getAttribute("action"));
  }

  note(control) {
    if (!user || !isWriting(control) || control.matches("[data-secret]")) return;
    change(this.key, (fields) => {
      const over = fields[control.name]?.over ?? [this.saved?.get(control.name) ?? control.defaultValue];
      fields[control.name] = { label: labelOf(control), text: control.value, over };
    });
  }

  forget(names) {
    change(this.key, (fields) => names.forEach((name) => delete fields[name]));
  }

  // The server may store these values and fail to say so.
  sent(values) {
    change(this.key, (fields) => {
      for (const [name, { over }] of Object.entries(fields)) {
        if (!values.has(name) || over.includes(values.get(name))) continue;
        over.splice(1, over.length - TEXTS_REMEMBERED);
        over.push(values.get(name));
      }
    });
  }

  stored(values, problems) {
    this.saved = values;
    const isStored = ([name, { text }]) => !(name in problems) && values.get(name) === text;
    this.forget(Object.entries(read(this.key)).filter(isStored).map(([name]) => name));
  }

  // Returns the controls whose text it put back. `isUnsaved` tells what the page itself holds unsaved.
  restore(isUnsaved) {
    const [restored, leftOver] = [[], []];
    for (const [name, { text, over }] of Object.entries(user ? read(this.key) : {})) {
      const control = text && !isSetAside(name) ? controlWithRow(this.form, name) : controlOf(this.form, name);
      if (isSameText(control?.value ?? "", text)) {
        if (!isUnsaved(name)) this.forget([name]);
      } else if (control && ["", ...over].some((each) => isSameText(control.value, each))) {
        control.value = text;
        restored.push(control);
      } else leftOver.push(name);
    }
    const show = (notice) => this.form.before(notice);
    if (restored.length) this.sayRestored(show, restored);
    showLeftOver(this.key, leftOver, show);
    return restored;
  }

  sayRestored(show, controls) {
    const words = `What you typed earlier had not been saved, and is back in the form: ${controls.map(labelOf).join("; ")}`;
    show(element("p", { className: "notice", role: "status" }, words));
  }
}

// What cannot be put back is set aside under another name, so that typing on does not replace it.
function showLeftOver(key, names, show) {
  const aside = (name) => (isSetAside(name) ? name : `${name} ${Date.now()}`);
  const moved = names.map(aside);
  change(key, (fields) => {
    names.forEach((name, index) => {
      const field = fields[name];
      delete fields[name];
      if (field.text) fields[moved[index]] = field;
    });
  });
  const fields = moved.map((name) => read(key)[name]).filter(Boolean);
  if (!fields.length) return;
  const discard = element("button", { className: "btn btn-secondary", type: "button" }, "Discard this text");
  const notice = element("div", { className: "notice", role: "status" }, element("p", {}, "You typed this earlier, and it was not saved. Copy what you need."));
  for (const { label, text } of fields) {
    notice.append(element("p", { className: "kicker" }, label), element("blockquote", { className: "written", dir: "auto" }, text));
  }
  notice.append(discard);
  discard.addEventListener("click", () => {
    change(key, (kept) => moved.forEach((name) => delete kept[name]));
    notice.remove();
  });
  show(notice);
}
