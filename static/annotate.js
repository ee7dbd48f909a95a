// Keys wait in line while an answer is on its way, so each meets the item that it was typed for.
import { isShortcut, keyOf } from "./linking.js";
import * as selection from "./selection.js";

const RETRY_MILLISECONDS = 1000;
const TIMEOUT_MILLISECONDS = 40000;
const OWN_KEYS = /^(Enter|Escape|Arrow\w+|[1-9?cprxnwqsut])$/;

const waiting = [];
let isBusy = false;
let shownAt = 0;

const question = () => document.querySelector("#question").dataset;
const control = (key) => document.querySelector(`#question [data-key="${CSS.escape(key)}"]`);

function warn(message) {
  const trouble = document.querySelector("#trouble");
  trouble.textContent = message;
  trouble.hidden = !message;
}

async function press(key, shift = false) {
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

async function act({ key, shift }) {
  warn("");
  if (key === "Escape") return selection.clear();
  if (key.startsWith("Arrow")) return selection.move(key, shift);
  if (key === "?") return document.querySelector("#keys").showModal();
  if (key === "u") return send(question().undo, {});
  const button = control(key);
  // Leaves once the queue is idle, or the browser would ask whether to stay.
  if (key === "t") return button && setTimeout(() => location.assign(button.href));
  if (!button) throw new Error(question().answer ? `There is no candidate ${key}.` : "There is nothing left to answer.");

  const { kind, antecedent } = button.dataset;
  if (shift && key !== "Enter" && antecedent) return selection.toggle(antecedent);
  const picked = selection.antecedents();
  const answer = key === "Enter" && picked.length
    ? { kind: "same", antecedent: picked }
    : { kind, antecedent: antecedent ? [...picked, antecedent] : picked };
  const milliseconds = Math.round(performance.now() - shownAt);
  return send(question().answer, { ...answer, milliseconds, prediction: question().prediction });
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
  selection.clear();
  shownAt = performance.now();
  document.querySelector(".passage .anaphor")?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (!isShortcut(event) || (event.key === "Enter" && event.target.closest("a, button"))) return;
  // Where Shift and a digit give a symbol, the key's place tells which digit it is.
  const shiftedDigit = event.shiftKey && !/\d/.test(event.key) && event.code.match(/^Digit([1-9])$/)?.[1];
  const key = shiftedDigit || (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  if (!OWN_KEYS.test(key)) return;
  event.preventDefault();
  const isArrow = key.startsWith("Arrow");
  if (isArrow || !event.repeat) press(key, isArrow ? event.shiftKey : Boolean(shiftedDigit));
});

document.addEventListener("click", (event) => {
  const badge = event.target.closest(".badge");
  const button = badge ? document.querySelector(`.choice[data-keys="${keyOf(badge)}"]`) : event.target.closest("button[data-key]");
  // A second click would fall on an item that its owner has not read.
  if (!button || isBusy || event.detail > 1) return;
  button.blur();
  press(button.dataset.key, event.shiftKey);
});

document.addEventListener("mouseup", (event) => isBusy || selection.takeFromMouse(event));
addEventListener("beforeunload", (event) => isBusy && event.preventDefault());
htmx.config.timeout = TIMEOUT_MILLISECONDS;
arrive();
