// Posts a form from its own page, and says in one shape what came of it.

const PATIENCE_MS = 45_000;
export const NO_CONNECTION = "There is no connection.";

export const valuesOf = (form) => new URLSearchParams([...new FormData(form)].filter(([, value]) => typeof value === "string"));

// Gives `{ answer }`, or else `{ failure, mayPass }`, where `mayPass` says that it is worth trying again.
export async function post(form, wish, body, onProgress) {
  body.set("csrf_token", form.elements.csrf_token.value);
  const request = await send(form, wish, body, onProgress);
  const isJson = request.getResponseHeader("Content-Type")?.includes("json");
  const answer = isJson ? JSON.parse(request.response) : request.response;
  if (answer.csrf_token) {
    // The person has signed in again, and every form of the page needs the new session's token.
    const isNew = answer.csrf_token !== body.get("csrf_token");
    document.querySelectorAll("[name=csrf_token]").forEach((each) => (each.value = answer.csrf_token));
    if (isNew && !body.isResent) return post(form, wish, Object.assign(body, { isResent: true }), onProgress);
  }
  if (request.status === 200 && (isJson || wish === "redraw")) return { answer };
  const mayPass = [0, 400, 401].includes(request.status) || request.status >= 500;
  return { failure: answer.message ?? (mayPass ? NO_CONNECTION : "The server did not take it. Reload the page."), mayPass };
}

// A proxy answers 502 or 504 for a server that is away.
export function isReachable(form) {
  const asked = fetch(form.getAttribute("action"), { method: "OPTIONS", redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
  return asked.then(({ status }) => ![502, 504].includes(status), () => false);
}

// Only XMLHttpRequest tells how far an upload has got.
function send(form, wish, body, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", form.getAttribute("action"));
    request.setRequestHeader("X-Autosave", wish);
    request.setRequestHeader("X-Typed-By", document.body.dataset.user);
    if (onProgress) request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    else request.timeout = PATIENCE_MS;
    request.onloadend = () => resolve(request);
    request.send(body);
  });
}
