// Improves every page. Nothing here is needed to use one.

import { forgetSaved, showOrphan } from "./copies.js";
import { Editor } from "./editor.js";
import { guardLeaving } from "./leaving.js";

function showLocalTime(element) {
  const format = (timeZone) =>
    new Date(element.dateTime).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short", timeZone });
  const local = format(undefined);
  if (local === format(element.dataset.zone)) return;
  const note = Object.assign(document.createElement("span"), { className: "aside" });
  note.textContent = ` (${local} your time)`;
  element.after(note);
}

// The address of an answer to a form gives that answer again, however things stand by then.
function showPageAfresh() {
  history.replaceState(null, "", document.body.dataset.address + location.hash);
  location.reload();
}

// An element with data-refresh is replaced by its newer self, until that has no data-refresh.
async function refresh(element) {
  try {
    const page = new DOMParser().parseFromString(await (await fetch(document.body.dataset.address)).text(), "text/html");
    const newer = page.getElementById(element.id);
    if (!newer?.hasAttribute("data-refresh")) return showPageAfresh();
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
const editors = [...document.querySelectorAll("form[data-keep]")].map((form) => new Editor(form));
if (!editors.length) showOrphan();
guardLeaving(editors);
document.querySelectorAll("time[data-zone]").forEach(showLocalTime);
document.querySelectorAll("[data-refresh]").forEach((element) => setTimeout(refresh, 700, element));
// A page that the browser has kept in memory may no longer be true.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
