// Keys wait in line while an answer is on its way, so each meets the item that it was typed for.
// What a key does is written on its control in the page.
import { isShortcut, keyOf } from "./linking.js";
import * as selection from "./selection.js";
import { ask, post, resendUnsent, warn } from "./sending.js";

const NAMED_KEYS = /^(Enter|Escape|Backspace|Arrow\w+)$/;

const waiting = [];
let isBusy = false;
let shownAt = 0;
let timer = null;

const question = () => document.querySelector("#question").dataset;
const control = (key) => document.querySelector(`#question [data-key="${CSS.escape(key)}"]`);

// A step is a key, or a function.
async function press(step) {
  waiting.push(step);
  if (isBusy) return;
  isBusy = true;
  try {
    while (waiting.length) {
      const next = waiting.shift();
      await (next.key ? act(next) : next());
    }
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
  if (selection.takes(key, shift)) return;
  const button = control(key);
  if (!button) throw new Error(`${key} does nothing here. ? lists the keys.`);
  const { antecedent, sheet, get, post: address, needs, ask: title } = button.dataset;
  if (button.type === "checkbox") return (button.checked = !button.checked);
  if (button.href) return location.assign(button.href);
  if (shift && antecedent) return selection.toggle(antecedent, button.querySelector(".words").textContent);
  if (sheet) return showSheet(sheet);
  if (get) return ask("GET", get).then(arrive);
  if (!address) return send(question().address, answerOf(button.dataset));
  if (needs) return send(address, [["selected", selection.current() ?? fail(needs)]]);
  const comment = title ? await askForComment(title) : "";
  return comment === null || send(address, [["comment", comment]]);
}

function answerOf({ answer, selected, antecedent, unlessSelected }) {
  const picked = selection.antecedents();
  const given = (picked.length && selected) || answer || fail("Select the antecedent first, or press its digit.");
  const antecedents = [...picked, antecedent, !picked.length && unlessSelected].filter(Boolean);
  const inputs = document.querySelectorAll('#question input:is([type="hidden"], :checked)');
  return [
    ...new URLSearchParams(given),
    ...antecedents.map((id) => ["antecedent", id]),
    ...(selection.bounds() ? [["anaphor", selection.bounds()]] : []),
    ...[...inputs].flatMap(({ name, value }) => value.split(" ").map((part) => [name, part])),
  ];
}

function fail(message) {
  throw new Error(message);
}

function send(address, pairs) {
  return post(address, [...pairs, ["milliseconds", Math.round(performance.now() - shownAt)]]).then(arrive);
}

async function showSheet(address) {
  const sheet = document.querySelector("#sheet");
  await ask("GET", address, sheet.lastElementChild);
  waiting.length = 0;
  sheet.showModal();
  sheet.scrollTop = 0;
}

// Keys that were typed before the box could open belong in it.
function askForComment(title) {
  const dialog = document.querySelector("#comment");
  const input = dialog.querySelector("input");
  input.value = "";
  while (waiting.length) {
    const { key, typed } = waiting.shift();
    if (key === "Enter") return input.value;
    if (key === "Escape") return null;
    input.value = key === "Backspace" ? input.value.slice(0, -1) : input.value + (typed?.length === 1 ? typed : "");
  }
  dialog.querySelector("h2").textContent = title;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue ? input.value : null), { once: true });
  });
}

function arrive() {
  warn("");
  selection.reset();
  shownAt = performance.now();
  document.querySelector(".passage .anaphor")?.scrollIntoView({ block: "nearest" });
  const { refusal, take, wait } = question();
  clearTimeout(timer);
  if (take && wait === "0") return ask("POST", take).then(arrive);
  if (take) timer = setTimeout(() => press(() => question().take && ask("POST", take).then(arrive)), wait);
  if (refusal) fail(refusal);
}

document.addEventListener("keydown", (event) => {
  const { key, code, shiftKey } = event;
  if (!isShortcut(event) || !(key.length === 1 || NAMED_KEYS.test(key))) return;
  const scrolls = key.startsWith("Arrow") || key === " ";
  if (scrolls && (!question().sentences || event.target.matches("input, button"))) return;
  event.preventDefault();
  if (event.repeat && !key.startsWith("Arrow")) return;
  // Where Shift and a digit give a symbol, the key's place tells which digit it is. On some
  // keyboards that symbol is one of our own keys.
  const digit = shiftKey && !/[\d/+?.]/.test(key) && code.match(/^Digit([1-9])$/)?.[1];
  const letter = key.length === 1 && (shiftKey ? key.toUpperCase() : key.toLowerCase());
  press({ key: digit || letter || key, shift: Boolean(digit) || (scrolls && shiftKey), typed: key });
});

document.addEventListener("click", (event) => {
  // A second click would fall on an item that its owner has not read.
  if (isBusy || event.detail > 1) return;
  const key = keyOf(event.target);
  if (event.target.matches(".note")) {
    return press(() => ask("GET", question().items.replace("/0?", `/${key.slice(1)}?`)).then(arrive));
  }
  const button = event.target.matches(".badge")
    ? document.querySelector(`.choice[data-keys="${key}"]`)
    : event.target.closest("button[data-key]");
  button?.blur();
  if (button) press({ key: button.dataset.key, shift: event.shiftKey });
});

for (const type of ["mousedown", "mouseover"]) {
  document.addEventListener(type, (event) => isBusy || selection.followMouse(event));
}
addEventListener("signedout", () => (waiting.length = 0));
addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
press(() => resendUnsent().then(arrive));
