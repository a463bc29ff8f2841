// Leaving a page saves what can be saved. If anything is left, it asks first.

import { forgetAll, pagesWithCopies } from "./copies.js";

export function guardLeaving(editors) {
  let isAgreed = false;
  let isResuming = false;
  const unsaved = () => editors.filter((editor) => editor.isUnsaved && !editor.isSending);
  const saveable = () => unsaved().filter((editor) => editor.autosaves);

  async function saveThen(event, goOn) {
    event.preventDefault();
    const outcomes = await Promise.all(saveable().map((editor) => editor.flush()));
    if (outcomes.every(Boolean)) setTimeout(goOn);
  }

  window.addEventListener("beforeunload", (event) => unsaved().length && !isAgreed && event.preventDefault());

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([target], [download], [href^='#'])");
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey);
    if (link && isPlain && saveable().length) saveThen(event, () => location.assign(link.href));
  });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (editors.some((editor) => editor.form === form)) return;
    if (!isResuming && saveable().length) {
      return saveThen(event, () => {
        isResuming = true;
        form.requestSubmit(event.submitter);
        isResuming = false;
      });
    }
    if (!form.matches('[action$="/logout"]')) return;
    // Signing out erases the browser's copies, those of other pages too.
    const pages = new Set([...pagesWithCopies(), ...unsaved().map(() => document.title)]);
    const question = ["What you wrote on these pages is not saved:", ...pages, "Sign out, and lose it?"];
    if (pages.size && !confirm(question.join("\n\n"))) return event.preventDefault();
    isAgreed = true;
    forgetAll();
  });
}
