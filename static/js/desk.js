// Improves every page. Nothing here is needed to use one.

import { autosave } from "./autosave.js";
import { keepCopy, forgetSaved } from "./keep.js";

function showLocalTime(element) {
  const format = (timeZone) =>
    new Date(element.dateTime).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short", timeZone });
  const local = format(undefined);
  if (local === format(element.dataset.zone)) return;
  const note = Object.assign(document.createElement("span"), { className: "aside" });
  note.textContent = ` (${local} your time)`;
  element.after(note);
}

function refuseLargeFile(input) {
  const limit = Number(input.dataset.maxBytes);
  const file = input.files[0];
  const tooLarge = file && file.size > limit;
  input.setCustomValidity(tooLarge ? `${file.name} is over the limit of ${limit / 1e6} MB.` : "");
  if (!tooLarge) return;
  input.reportValidity();
  input.value = "";
}

// An element with data-refresh is replaced by its newer self, until that has no data-refresh.
async function refresh(element) {
  try {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    const newer = page.getElementById(element.id);
    if (!newer?.hasAttribute("data-refresh")) return location.reload();
    for (const part of element.querySelectorAll("[data-part]")) {
      const replacement = newer.querySelector(`[data-part="${part.dataset.part}"]`);
      if (replacement && !replacement.isEqualNode(part)) part.replaceWith(replacement);
    }
  } catch {
    // The connection may come back.
  }
  setTimeout(refresh, 1000, element);
}

forgetSaved();
document.querySelectorAll("form[data-autosave]").forEach(autosave);
document.querySelectorAll("form[data-keep]").forEach(keepCopy);
document.querySelectorAll("time[data-zone]").forEach(showLocalTime);
document.querySelectorAll("[data-refresh]").forEach((element) => setTimeout(refresh, 700, element));
document.addEventListener("change", ({ target }) => target.dataset.maxBytes && refuseLargeFile(target));
