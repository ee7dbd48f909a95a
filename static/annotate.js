// The anaphor screen's keys.
import { answer, control, isBusy, press, question, start } from "./answering.js";
import { isShortcut, keyOf } from "./linking.js";
import * as selection from "./selection.js";

const OWN_KEYS = /^(Enter|Escape|Arrow\w+|[1-9?cprxnwqsut])$/;

function act({ key, shift }) {
  if (key === "Escape") return selection.clear();
  if (key.startsWith("Arrow")) return selection.move(key, shift);
  const button = control(key);
  // Leaves once the queue is idle, or the browser would ask whether to stay.
  if (key === "t") return button && setTimeout(() => location.assign(button.href));
  if (!button) throw new Error(`There is no candidate ${key}.`);

  const { kind, antecedent } = button.dataset;
  if (shift && key !== "Enter" && antecedent) return selection.toggle(antecedent);
  const picked = selection.antecedents();
  const given = key === "Enter" && picked.length
    ? { kind: "same", antecedent: picked }
    : { kind, antecedent: antecedent ? [...picked, antecedent] : picked };
  return answer({ ...given, prediction: question().prediction });
}

function buttonFor(clicked) {
  return clicked.matches(".badge") ? document.querySelector(`.choice[data-keys="${keyOf(clicked)}"]`) : null;
}

document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  // Where Shift and a digit give a symbol, the key's place tells which digit it is.
  const shiftedDigit = event.shiftKey && !/\d/.test(event.key) && event.code.match(/^Digit([1-9])$/)?.[1];
  const key = shiftedDigit || (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  if (!OWN_KEYS.test(key)) return;
  event.preventDefault();
  const isArrow = key.startsWith("Arrow");
  if (isArrow || !event.repeat) press(key, isArrow ? event.shiftKey : Boolean(shiftedDigit));
});

for (const type of ["mousedown", "mouseover"]) {
  document.addEventListener(type, (event) => isBusy || selection.followMouse(event));
}
start({ act, buttonFor, arrive: selection.clear });
