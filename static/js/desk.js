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

// A part that holds a form differs at each drawing, so it says by data-version when it has changed.
const isSame = (part, newer) => ("version" in part.dataset ? part.dataset.version === newer.dataset.version : part.isEqualNode(newer));

// An element with data-refresh keeps its parts up to date, every second or as many as it says.
// Once its newer self has no data-refresh, the page is shown afresh, though never under someone's hands.
async function refresh(element) {
  try {
    const answer = document.hidden ? null : await fetch(document.body.dataset.address);
    if (answer && answer.status < 500) {
      const newer = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById(element.id);
      const isWriting = editors.some((editor) => editor.isUnsaved) || document.activeElement.matches("textarea");
      if (!newer?.hasAttribute("data-refresh") && !isWriting) return showPageAfresh();
      if (newer) takeParts(element, newer);
    }
  } catch {
    // The connection may come back.
  }
  refreshLater(element);
}

function takeParts(element, newer) {
  element.dataset.refresh = newer.dataset.refresh ?? element.dataset.refresh;
  for (const part of element.querySelectorAll("[data-part]")) {
    const replacement = newer.querySelector(`[data-part="${part.dataset.part}"]`);
    if (replacement && !isSame(part, replacement)) part.replaceWith(replacement);
  }
}

function refreshLater(element) {
  setTimeout(refresh, 1000 * (element.dataset.refresh || 1), element);
}

forgetSaved();
const editors = [...document.querySelectorAll("form[data-keep]")].map((form) => new Editor(form));
if (!editors.length) showOrphan();
guardLeaving(editors);
document.querySelectorAll("time[data-zone]").forEach(showLocalTime);
document.querySelectorAll("[data-refresh]").forEach(refreshLater);
// A page that the browser has kept in memory may no longer be true.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
