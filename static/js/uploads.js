// Uploads a file as soon as it is chosen, with its progress under the field.

import { controlOf, element } from "./dom.js";
import { post } from "./posting.js";

// Gives what `post` gives. A file that may yet go through stays chosen.
export async function upload(form, input) {
  const [file] = input.files;
  const show = (...parts) => document.getElementById(`${input.id}-state`).replaceChildren(...parts);
  const outcome = await attempt(form, input, file, show);
  if (input.files[0] !== file) return { isOvertaken: true };
  show(...(outcome.failure ? [element("p", { className: "error" }, outcome.failure)] : []));
  if (!outcome.mayPass) input.value = "";
  if (outcome.failure) return outcome;
  controlOf(form, `${input.name}-kept`).value = outcome.answer;
  const detach = controlOf(form, `${input.name}-detach`);
  if (detach) detach.checked = false;
  return outcome;
}

async function attempt(form, input, file, show) {
  const limit = Number(input.dataset.maxBytes);
  if (file.size > limit) return { failure: `${file.name} is over the limit of ${limit / 1e6} MB.` };
  const progress = element("progress", { value: 0, ariaLabel: `Uploading ${file.name}` });
  show(progress, element("span", { className: "aside" }, `Uploading ${file.name}…`));
  const body = new FormData();
  body.set(input.name, file);
  const outcome = await post(form, "upload", body, (share) => (progress.value = share));
  if (outcome.failure) return outcome;
  const { kept, refusal } = outcome.answer[input.name];
  return refusal ? { failure: refusal } : { answer: kept };
}
