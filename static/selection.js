// What the annotator has picked so far: a run of tokens, and candidates held with Shift.
import { mark } from "./linking.js";

const WORDS_A_LINE = 10;

let run = null; // Token numbers: {anchor, focus}.
let held = [];

const tokens = () => [...document.querySelectorAll("[data-token]")];
const numberOf = (token) => Number(token.dataset.token);
const ends = () => [Math.min(run.anchor, run.focus), Math.max(run.anchor, run.focus)];

export function antecedents() {
  return run ? [...held, `t${ends().join("-")}`] : [...held];
}

export function clear() {
  run = null;
  held = [];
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

// Snaps a drag, or a click on one word, to whole tokens.
export function takeFromMouse(event) {
  const selection = getSelection();
  const touched = selection.isCollapsed
    ? tokens().filter((token) => token === event.target)
    : tokens().filter((token) => overlaps(selection.getRangeAt(0), token));
  if (!touched.length) return;
  const extend = event.shiftKey && run && selection.isCollapsed;
  run = { anchor: extend ? run.anchor : numberOf(touched[0]), focus: numberOf(touched.at(-1)) };
  selection.removeAllRanges();
  paint();
}

// Merely touching a token's edge does not count.
function overlaps(range, token) {
  return range.comparePoint(token.firstChild, 0) <= 0 && range.comparePoint(token.firstChild, token.firstChild.length) >= 0
    && !(range.endContainer === token.firstChild && range.endOffset === 0)
    && !(range.startContainer === token.firstChild && range.startOffset === token.firstChild.length);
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
