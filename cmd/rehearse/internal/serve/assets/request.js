// Leaving the page ends whatever it has running, even where the browser keeps
// the page for its back button.
let leaving = new AbortController();
addEventListener("pagehide", () => {
  leaving.abort();
  leaving = new AbortController();
});

// post returns the response, or throws an error that can be shown as it is.
export async function post(url, fields = {}, stop = undefined) {
  const signal = stop ? AbortSignal.any([stop, leaving.signal]) : leaving.signal;
  const response = await fetch(url, { method: "POST", body: new URLSearchParams(fields), signal }).catch(() => {
    throw new Error("There is no answer. Is rehearse serve still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// listen hands each server-sent event to the handler of its name. EventSource
// cannot POST, and would start a finished lab again.
export async function listen(response, handlers) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const events = (pending + chunk.value).split("\n\n");
    pending = events.pop();
    for (const event of events) {
      const [name, data] = event.split("\n").map((line) => line.slice(line.indexOf(" ") + 1));
      if (name === "problem") throw new Error(JSON.parse(data));
      handlers[name](JSON.parse(data));
    }
  }
}

export function element(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

export function showError(place, error) {
  place.replaceChildren(element("span", "trouble", error.message));
}
