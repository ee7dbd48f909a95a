// What the annotator has picked so far: a run of tokens, and candidates held with Shift.
import { mark } from "./linking.js";

const WORDS_A_LINE = 10;

let run = null; // Token numbers: {anchor, focus}.
let held = [];
let isDragging = false;
let hasAnchor = false;

const tokens = () => [...document.querySelectorAll("[data-token]")];
const numberOf = (token) => Number(token.dataset.token);
const ends = () => [Math.min(run.anchor, run.focus), Math.max(run.anchor, run.focus)];

export function antecedents() {
  return run ? [...held, `t${ends().join("-")}`] : [...held];
}

export function clear() {
  run = null;
  held = [];
  isDragging = false;
  paint();
}

export function toggle(candidate) {
  held = held.includes(candidate) ? held.filter((other) => other !== candidate) : [...held, candidate];
  paint();
}

export function move(arrow, extend) {
  const all = tokens();
  if (!all.length) return;
  const stride = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -WORDS_A_LINE, ArrowDown: WORDS_A_LINE }[arrow];
  const from = run?.focus ?? numberOf(document.querySelector("[data-token].anaphor"));
  const focus = Math.min(Math.max(from + stride, numberOf(all[0])), numberOf(all.at(-1)));
  run = { anchor: extend && run ? run.anchor : focus, focus };
  paint();
  document.querySelector(`[data-token="${focus}"]`).scrollIntoView({ block: "nearest" });
}

// A click takes one word, and a drag or a click with Shift takes all up to another.
export function followMouse(event) {
  if (event.type === "mousedown") {
    isDragging = Boolean(event.target.closest(".passage")) && !event.target.matches(".badge");
    hasAnchor = event.shiftKey && run !== null;
    if (isDragging) event.preventDefault();
  }
  if (!isDragging || event.buttons !== 1 || !event.target.matches("[data-token]")) return;
  document.activeElement.blur(); // Or Enter would go to a link or button.
  const focus = numberOf(event.target);
  run = { anchor: hasAnchor ? run.anchor : focus, focus };
  hasAnchor = true;
  paint();
}

function paint() {
  const words = held.map((key) => document.querySelector(`.choice[data-keys="${key}"] .words`).textContent);
  mark("held", held.map((key) => `[data-keys="${key}"]`).join());
  mark("selected", null);
  if (run) {
    const [first, last] = ends();
    const chosen = tokens().filter((token) => first <= numberOf(token) && numberOf(token) <= last);
    for (const token of chosen) token.classList.add("selected");
    const range = new Range();
    range.setStartBefore(chosen[0]);
    range.setEndAfter(chosen.at(-1));
    words.push(range.toString());
  }
  const label = document.querySelector("#selection");
  if (label) label.textContent = words.join(" + ");
}
