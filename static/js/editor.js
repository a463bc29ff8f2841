// Knows what on a form is not on the server, says so, and where the form allows it, saves it.

import { Copy } from "./copies.js";
import { controlOf, isTouched, isWriting, labelOf } from "./dom.js";
import { morphForm } from "./morph.js";
import { NO_CONNECTION, isReachable, post, valuesOf } from "./posting.js";
import { watchRows } from "./rows.js";
import { upload } from "./uploads.js";

const PAUSE_MS = 800;
const LONGEST_WAIT_MS = 5000;
const RETRY_MS = 3000;
const LABELS_NAMED = 3;
// Stands for whatever a refused page holds, where it is not known which fields differ.
const WHOLE_FORM = "";

export class Editor {
  // Each change gets the next number. `changed` has that of each control's last unsaved one.
  count = 0;
  changed = new Map();
  // A save that got no answer. It is sent again as it was, so that the person never clashes with themselves.
  unanswered = null;
  uploads = new Map();
  queue = Promise.resolve();
  underway = 0;

  constructor(form) {
    this.form = form;
    this.copy = new Copy(form);
    this.autosaves = form.hasAttribute("data-autosave");
    this.problems = this.problemsDrawn = this.autosaves ? problemsOf(form) : {};
    watchRows(form);
    form.addEventListener("input", ({ target }) => target.type === "file" || this.noteChange(target));
    form.addEventListener("change", ({ target }) => target.dataset.maxBytes && this.startUpload(target));
    form.addEventListener("submit", (event) => this.beforeSubmit(event));
    form.addEventListener("focusout", () => this.needsRedraw && this.schedule(PAUSE_MS));
    form.addEventListener("discard", () => this.discard());
    form.addEventListener("click", (event) => event.target.matches("[data-cancel]") && this.cancel(event));
    window.addEventListener("online", () => this.isUnsaved && this.sync());
    document.addEventListener("visibilitychange", () => document.hidden && this.isUnsaved && this.sync());
    this.takeStock();
  }

  // The page may have been drawn with unsaved text, or typed into before this script arrived.
  takeStock() {
    const writing = [...this.form.elements].filter(isWriting);
    const changedEarly = [...this.form.elements].filter(isTouched);
    const isRefused = this.form.hasAttribute("data-changed");
    if (isRefused && (this.form.elements.seen || writing.some((each) => each.value))) this.changed.set(WHOLE_FORM, 0);
    const restored = this.copy.restore((name) => isRefused || name in this.problems);
    [...changedEarly, ...restored].forEach((control) => this.noteChange(control));
    this.form.querySelectorAll("[data-max-bytes]").forEach((input) => this.startUpload(input));
    if (this.changed.size) this.schedule(PAUSE_MS);
    this.report();
  }

  get isUnsaved() {
    return this.changed.size + this.uploads.size + Object.keys(this.problems).length > 0;
  }

  noteChange(control) {
    this.isSending = false;
    if (!this.pressing) this.form.ariaBusy = null;
    if (!this.uploads.size) this.uploadFailure = null;
    this.changed.set(control.name, ++this.count);
    this.needsRedraw ||= Boolean(control.closest("[data-redraws]"));
    this.waitingSince ??= Date.now();
    this.schedule(control.closest("[data-redraws]") || Date.now() - this.waitingSince > LONGEST_WAIT_MS ? 0 : PAUSE_MS);
    if (control.name.endsWith("-state")) this.copyRow(control);
    else if (this.copy.note(control) && !this.autosaves) this.changed.delete(control.name);
    this.report();
  }

  copyRow(state) {
    const controls = [...state.parentElement.querySelectorAll("[name]")].filter((each) => isWriting(each) && each.value);
    if (state.value) this.copy.forget(controls.map((each) => each.name));
    else controls.filter((each) => each.value !== each.defaultValue).forEach((each) => this.copy.note(each));
  }

  cancel(event) {
    if (this.isUnsaved && !confirm("Cancel, and lose what you have changed here?")) event.preventDefault();
    else this.discard();
  }

  discard() {
    this.changed.clear();
    this.uploads.clear();
    this.copy.discard();
  }

  schedule(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.sync(), delay);
  }

  // Requests take turns, since each carries what the one before it brought back.
  inTurn(work) {
    this.underway++;
    const done = () => {
      this.underway--;
      this.report();
    };
    return (this.queue = this.queue.then(work, work).finally(done));
  }

  sync() {
    return this.inTurn(async () => {
      if (this.isSending) return;
      await this.save();
      const isBehind = this.autosaves && this.changed.size > 0;
      if (this.needsRedraw && !isBehind) await this.redraw();
    });
  }

  // Saves all that can be saved. False if a file was refused meanwhile, which the person has yet to see.
  async flush() {
    const hadUploads = this.uploads.size;
    await Promise.all(this.uploads.values());
    await this.inTurn(() => this.save());
    return !(hadUploads && this.uploadFailure && !this.uploads.size);
  }

  async save() {
    clearTimeout(this.timer);
    this.failure = this.waitingSince = null;
    if (this.unanswered && !(await this.send(this.unanswered))) return;
    if (this.autosaves && this.changed.size) await this.send(this.snapshot());
  }

  snapshot() {
    return { values: valuesOf(this.form), count: this.count };
  }

  async send(save) {
    this.copy.sent(save.values);
    const { answer, failure, mayPass } = await post(this.form, "save", save.values);
    this.unanswered = mayPass ? save : null;
    this.failure = failure;
    if (mayPass) this.schedule(RETRY_MS);
    if (failure) return false;
    this.form.elements.seen.value = answer.seen;
    this.problems = answer.problems;
    this.needsRedraw ||= answer.has_news || !isEqual(this.problems, this.problemsDrawn);
    for (const [name, count] of this.changed) if (count <= save.count) this.changed.delete(name);
    this.copy.stored(save.values, this.problems);
    this.hasSaved = true;
    // From now on a reload should show what is stored, and not an earlier refusal.
    history.replaceState(null, "", document.body.dataset.address + location.hash);
    return true;
  }

  // A drawing that knows nothing of what was typed meanwhile would wipe it, and so is dropped.
  async redraw(button) {
    const { values, count } = this.snapshot();
    if (button) values.set(button.name, button.value);
    const { answer, failure } = await post(this.form, "redraw", values);
    if (button) this.failure = failure;
    const newer = answer && new DOMParser().parseFromString(answer, "text/html").querySelector("form[data-keep]");
    if (!newer || count !== this.count || this.isSending || this.pressing) return false;
    // A row that someone else has removed stays for as long as the caret is in it.
    const row = document.activeElement.closest("[data-row] > fieldset")?.parentElement;
    if (row && newer.querySelector(`#${CSS.escape(row.id)} > fieldset[hidden]`)) return false;
    morphForm(this.form, newer);
    this.needsRedraw = false;
    this.problemsDrawn = problemsOf(newer);
    return true;
  }

  async resolveClash(button) {
    const name = button.value.split(" ")[2];
    if (!(await this.inTurn(() => this.redraw(button)))) return;
    const control = controlOf(this.form, name);
    control.focus();
    this.noteChange(control);
    this.sync();
  }

  startUpload(input) {
    if (!input.files.length) return;
    this.isSending = false;
    if (!this.uploads.has(input)) this.uploadFailure = null;
    const finished = upload(this.form, input).then(({ failure, mayPass, isOvertaken }) => {
      if (this.uploads.get(input) !== finished || (isOvertaken && input.files.length)) return;
      this.uploadFailure = failure;
      if (mayPass) setTimeout(() => this.uploads.get(input) === finished && this.startUpload(input), RETRY_MS);
      else this.uploads.delete(input);
      if (failure || isOvertaken) return this.report();
      this.needsRedraw = true;
      this.noteChange(input);
      this.sync();
    });
    this.uploads.set(input, finished);
    this.report();
  }

  beforeSubmit(event) {
    const button = event.submitter;
    if (this.isReady) return this.noteSending();
    const isAtRest = navigator.onLine && !this.isUnsaved && !this.unanswered && !this.underway;
    if (button?.name !== "resolve" && (isAtRest || this.isSending)) return this.noteSending();
    event.preventDefault();
    if (button?.name === "resolve") return void this.resolveClash(button);
    this.form.ariaBusy = "true";
    this.pressing ??= this.pressWhenReady(button).finally(() => {
      this.pressing = null;
      if (!this.isSending) this.form.ariaBusy = null;
    });
  }

  async pressWhenReady(button) {
    if (!(await this.flush())) return;
    // With no connection, the browser would put its own error page in place of the form.
    if (!(await isReachable(this.form))) this.failure = NO_CONNECTION;
    if ([this.failure, this.uploadFailure].includes(NO_CONNECTION)) return this.report("Not sent");
    this.isReady = true;
    this.form.requestSubmit(button?.isConnected ? button : null);
    this.isReady = false;
  }

  noteSending() {
    clearTimeout(this.timer);
    this.isSending = true;
    this.copy.submitted(valuesOf(this.form));
  }

  // The labels of what is not on the server.
  get unsavedInWords() {
    const names = [...this.changed.keys(), ...Object.keys(this.problems)];
    const controls = [...names.map((name) => controlOf(this.form, name)), ...this.uploads.keys()];
    const labels = [...new Set(controls.filter(Boolean).map(labelOf).filter(Boolean))];
    const more = labels.length - LABELS_NAMED;
    return labels.slice(0, LABELS_NAMED).join("; ") + (more > 0 ? `; and ${more} more` : "");
  }

  report(lead = "Not saved") {
    const state = this.form.querySelector(".save-state");
    const [text, isFailure] = this.describe(lead);
    if (state && state.textContent !== text) state.textContent = text;
    state?.classList.toggle("failed", Boolean(isFailure));
  }

  describe(lead) {
    const what = this.unsavedInWords;
    const named = (words) => (what ? `${words}: ${what}`.replace(/[^.?]$/, "$&.") : `${words}.`);
    const failure = this.failure || (this.uploads.size && this.uploadFailure);
    if (failure) return [`${named(lead)} ${failure} Your text is kept in this browser.`, true];
    if (this.uploads.size) return ["Uploading…"];
    if (!this.autosaves) return [this.isUnsaved ? named("Not saved yet") : ""];
    if (this.changed.size) return ["Saving…"];
    if (this.isUnsaved) return [`${named(lead)} See what is marked.`, true];
    if (this.uploadFailure) return ["The file was not attached. See what is marked.", true];
    return [this.hasSaved ? "Saved" : ""];
  }
}

const problemsOf = (form) => JSON.parse(form.dataset.problems ?? "{}");
const isEqual = (one, other) => JSON.stringify(Object.entries(one).sort()) === JSON.stringify(Object.entries(other).sort());
