import { startConsole } from "./console.js";
import { element, listen, post, showError } from "./request.js";

// HTML given to innerHTML here always comes from the server's templates.

document.querySelector("#theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = next === system ? "" : next;
  localStorage.setItem("theme", style.colorScheme);
});

function startArticle(article) {
  let running = false;

  // The figures stay and only their insides change, which keeps the focus.
  async function check(status, wholePage) {
    if (running) return;
    running = true;
    status.replaceChildren(element("span", "working", "Running…"));
    try {
      const response = await post(article.dataset.file);
      const checked = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const figure of checked.querySelectorAll(".transcript")) {
        for (const part of [".outcome", ".steps"]) {
          article.querySelector(`figure#${figure.id} ${part}`)?.replaceChildren(...figure.querySelector(part).childNodes);
        }
      }
      const result = checked.querySelector("#page-result");
      if (wholePage || result.querySelector(".checks")) article.firstElementChild.replaceChildren(...result.childNodes);
    } catch (error) {
      showError(status, error);
    } finally {
      running = false;
    }
  }

  async function copy(button) {
    const done = await navigator.clipboard.writeText(button.dataset.copy).then(() => true, () => false);
    button.textContent = done ? "Copied" : "Not allowed";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }

  const forAuthor = "check" in article.dataset;
  article.addEventListener("click", ({ target }) => {
    if (target.matches("[data-copy]")) copy(target);
    if (target.matches("[data-run]")) check(target.parentElement.querySelector(".outcome"), forAuthor);
  });
  if (forAuthor) check(article.firstElementChild, true);
}

function startLab(lab) {
  const [form, button, stage, output, drawing, verdict] =
    ["form", "button", ".stage", ".output", ".drawing", ".verdict"].map((part) => lab.querySelector(part));
  // Where the lesson says to run the lab is where to offer it.
  [...document.querySelectorAll("article > .code")].find((code) => code.textContent.includes("rehearse lab run "))?.after(lab);
  let run;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (run) return run.abort();
    run = new AbortController();
    button.textContent = "Stop";
    output.textContent = drawing.textContent = "";
    verdict.replaceChildren(element("p", "muted working", "Running…"));
    stage.hidden = false;
    lab.scrollIntoView({ block: "start" });
    try {
      await listen(await post(form.action, new FormData(form), run.signal), {
        output(text) {
          if (!text) return;
          output.append(text);
          output.scrollTop = output.scrollHeight;
        },
        drawing: (html) => (drawing.innerHTML = html),
        verdict: (html) => (verdict.innerHTML = html),
      });
    } catch (error) {
      if (run.signal.aborted) verdict.replaceChildren(element("p", "muted", "Stopped."));
      else showError(verdict, error);
    } finally {
      run = undefined;
      button.textContent = "Run again";
    }
  });
}

function startQuestion(form) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    let place = form.querySelector(".feedback");
    try {
      place.innerHTML = await (await post(form.action, new FormData(form))).text();
      place = place.querySelector(".evidence");
      place.innerHTML = await (await post(`${form.action}/evidence`)).text();
    } catch (error) {
      showError(place, error);
    }
  });
}

// A browser allows six connections to a site, so only a tab in view listens.
function reloadOnSave(revision) {
  let saves;
  const follow = () => {
    saves?.close();
    if (document.hidden) return;
    saves = new EventSource("/saves");
    saves.addEventListener("revision", ({ data }) => JSON.parse(data) !== revision && location.reload());
  };
  document.addEventListener("visibilitychange", follow);
  follow();
}

document.querySelectorAll("article").forEach(startArticle);
document.querySelectorAll(".lab").forEach(startLab);
document.querySelectorAll(".question").forEach(startQuestion);
document.querySelectorAll(".console").forEach(startConsole);
if (document.body.dataset.revision) reloadOnSave(document.body.dataset.revision);
