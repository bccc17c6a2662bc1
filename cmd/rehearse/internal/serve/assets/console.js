import { element, listen, post } from "./request.js";

export async function startConsole(root) {
  const [terminal, log, form, prompt, input, keys] =
    [".terminal", ".log", "form", "label", "input", ".keys"].map((part) => root.querySelector(part));
  const save = document.querySelector("#save");
  const history = [];
  let recalled = 0;
  let address;
  let queue = Promise.resolve();

  function print(className, ...content) {
    log.append(element("pre", className, ...content));
    terminal.scrollTop = terminal.scrollHeight;
  }

  async function send(line) {
    print("typed", element("span", "prompt", prompt.textContent), line);
    if (line.trim().toLowerCase() === "clear") return log.replaceChildren();
    form.classList.add("working");
    try {
      const answer = await (await post(address, { line })).json();
      if (answer.reply) print(/^\((error|not run|stopped)\)/.test(answer.reply) ? "reply trouble" : "reply", answer.reply);
      prompt.textContent = answer.prompt;
    } catch (error) {
      print("trouble", error.message);
    } finally {
      form.classList.remove("working");
    }
  }

  // Lines wait their turn, as they do when typed ahead in a terminal.
  function enter(line) {
    if (line.trim()) history.push(line);
    recalled = history.length;
    queue = queue.then(() => send(line));
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    enter(input.value);
    input.value = "";
  });
  input.addEventListener("keydown", (event) => {
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!move || event.isComposing) return;
    event.preventDefault();
    recalled = Math.min(Math.max(recalled + move, 0), history.length);
    input.value = history[recalled] ?? "";
  });
  input.addEventListener("paste", (event) => {
    const pasted = event.clipboardData.getData("text");
    if (!pasted.includes("\n")) return;
    event.preventDefault();
    const lines = (input.value.slice(0, input.selectionStart) + pasted + input.value.slice(input.selectionEnd)).split(/\r?\n/);
    input.value = lines.pop();
    lines.forEach(enter);
  });
  terminal.addEventListener("click", () => getSelection().isCollapsed && input.focus());
  save.addEventListener("click", async () => {
    await queue;
    Object.assign(document.createElement("a"), { href: `${address}/transcript`, download: "" }).click();
  });
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  let table;
  let ending = "The console has closed. Reload the page for a new one.";
  try {
    await listen(await post("/console"), {
      prompt: (text) => (prompt.textContent = text),
      opened(url) {
        address = url;
        input.disabled = save.disabled = false;
        input.focus();
      },
      // An unchanged table is left alone, so that its text can be selected.
      keys: (html) => html !== table && (keys.innerHTML = table = html),
    });
  } catch (error) {
    if (!address) ending = error.message;
  }
  input.disabled = save.disabled = true;
  print("trouble", ending);
}
