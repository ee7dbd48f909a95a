// Keys wait in line while an answer is on its way, so each meets the item that it was typed for.

const RETRY_MILLISECONDS = 1000;
const TIMEOUT_MILLISECONDS = 40000;

const waiting = [];
let screen = null;
let shownAt = 0;
export let isBusy = false;

export const question = () => document.querySelector("#question").dataset;
export const control = (key) => document.querySelector(`#question [data-key="${CSS.escape(key)}"]`);

// A screen has act({key, shift}) for its own keys, and may have arrive() for each new item.
export function start(own) {
  screen = own;
  htmx.config.timeout = TIMEOUT_MILLISECONDS;
  addEventListener("beforeunload", (event) => isBusy && event.preventDefault());
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-key]") ?? screen.buttonFor?.(event.target);
    // A second click would fall on an item that its owner has not read.
    if (!button || isBusy || event.detail > 1) return;
    button.blur();
    press(button.dataset.key, event.shiftKey);
  });
  arrive();
}

export async function press(key, shift = false) {
  waiting.push({ key, shift });
  if (isBusy) return;
  isBusy = true;
  try {
    while (waiting.length) await act(waiting.shift());
  } catch (problem) {
    // The keys behind a refused one were meant for later items.
    const dropped = waiting.splice(0).length;
    warn(problem.message + (dropped ? ` The ${dropped === 1 ? "key" : `${dropped} keys`} typed after it did nothing.` : ""));
  } finally {
    isBusy = false;
  }
}

export function answer(values) {
  return send(question().answer, { ...values, milliseconds: Math.round(performance.now() - shownAt) });
}

function act(stroke) {
  warn("");
  if (stroke.key === "?") return document.querySelector("#keys").showModal();
  if (stroke.key === "u") return send(question().undo, {});
  if (!question().answer) throw new Error("There is nothing left to answer.");
  return screen.act(stroke);
}

function warn(message) {
  const trouble = document.querySelector("#trouble");
  trouble.textContent = message;
  trouble.hidden = !message;
}

// Tries until the server has spoken. The key makes an answer that arrives twice count once.
async function send(address, values) {
  const request_key = crypto.getRandomValues(new Uint32Array(3)).join("-");
  document.querySelector("#saved").textContent = "";
  for (;;) {
    const { status, responseText } = await post(address, { ...values, request_key, csrf_token: question().csrf });
    if (status === 200) return arrive();
    if (status >= 400 && status < 500) throw new Error(`Not saved. ${responseText}`);
    warn("Not saved yet: the server is not answering. Keep this page open; it is trying again.");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}

async function post(address, values) {
  const work = document.querySelector("#work");
  let request;
  work.addEventListener("htmx:beforeSend", (event) => (request = event.detail.xhr), { once: true });
  await htmx.ajax("POST", address, { source: work, target: work, values }).catch(() => {});
  return request;
}

function arrive() {
  warn("");
  screen.arrive?.();
  shownAt = performance.now();
  document.querySelector(".passage .anaphor")?.scrollIntoView({ block: "nearest" });
}
