// What the annotator has picked so far, by keys or mouse. Tokens are counted as they stand in the
// page; only their ids go to the server.
import { mark } from "./linking.js";

let tokens = [];
let run = null; // {anchor, focus}
let pieces = []; // Runs that make one split antecedent together with the current one.
let held = []; // Finished antecedents: {id, words, runs}.
let ownBounds = null; // The run that the anaphor has been corrected to.
let typed = null; // While finding: the letters so far.
let isDragging = false;
let hasAnchor = false;

const idOf = (index) => Number(tokens[index].dataset.token);
const ends = ({ anchor, focus }) => [Math.min(anchor, focus), Math.max(anchor, focus)];
const nameOf = (some) => `t${ends(some).map(idOf).join("-")}`;
const listed = (name) => document.querySelector("#question").dataset[name]?.split(" ").filter(Boolean) ?? [];
const asked = () => Math.max(tokens.findIndex((token) => token.matches(".anaphor")), 0);
const hasAntecedents = () => document.querySelector("[data-selected]") !== null;

export const current = () => run && nameOf(run);
export const bounds = () => ownBounds && nameOf(ownBounds);
export const antecedents = () => (hasAntecedents() ? [...held, ...open()].map(({ id }) => id) : []);

export function reset() {
  tokens = [...document.querySelectorAll("[data-token]")];
  [run, pieces, held, ownBounds, typed, isDragging] = [null, [], [], null, null, false];
}

export function toggle(id, words) {
  const others = held.filter((other) => other.id !== id);
  held = others.length < held.length ? others : [...held, { id, words, runs: [] }];
  paint();
}

// Whether the key was one for selecting.
export function takes(key, shift) {
  if (!tokens.length || !listed("sentences").length) return false;
  const isTaken = (typed !== null && keepFinding(key)) || select(key, shift);
  paint();
  if (isTaken && run) tokens[run.focus].scrollIntoView({ block: "nearest" });
  return isTaken;
}

// A click takes one word, and a drag or a click with Shift takes all up to another.
export function followMouse(event) {
  if (event.type === "mousedown") {
    isDragging = Boolean(event.target.closest(".text .passage")) && !event.target.matches(".badge, .note");
    hasAnchor = event.shiftKey && run !== null;
    if (isDragging) event.preventDefault();
  }
  if (!isDragging || event.buttons !== 1 || !event.target.matches("[data-token]")) return;
  document.activeElement.blur(); // Or Enter would go to a link or button.
  const focus = tokens.indexOf(event.target);
  [run, hasAnchor, typed] = [{ anchor: hasAnchor ? run.anchor : focus, focus }, true, null];
  paint();
}

function select(key, shift) {
  if (key === "Escape") reset();
  else if (key === "/") [typed, run] = ["", null];
  else if (key.startsWith("Arrow")) move(key, shift);
  else if (key === "[" || key === "]") takeSentence(key === "]" ? 1 : -1);
  else if (!hasAntecedents() || ![" ", "+", "m", "b"].includes(key)) return false;
  else if (!run) throw new Error("Select some words first.");
  else if (key === "m") widen();
  else if (key === "+") [pieces, run] = [[...pieces, run], null];
  else if (key === " ") [held, pieces, run] = [[...held, ...open()], [], null];
  else if (ends(run)[1] < asked()) throw new Error("Select the anaphor's last word first.");
  else [ownBounds, run] = [{ anchor: asked(), focus: ends(run)[1] }, null];
  return true;
}

function move(arrow, extend) {
  const from = run?.focus ?? (pieces.at(-1) ?? held.at(-1)?.runs.at(-1))?.focus ?? asked();
  const step = arrow === "ArrowLeft" || arrow === "ArrowUp" ? -1 : 1;
  let focus = Math.min(Math.max(from + step, 0), tokens.length - 1);
  if (arrow === "ArrowUp" || arrow === "ArrowDown") {
    const box = (index) => tokens[index].getBoundingClientRect();
    const isLevel = (one, other) => Math.abs(box(one).top - box(other).top) < box(one).height / 2;
    const isShort = (index) => (step < 0 ? box(index).left > box(from).right : box(index).right < box(from).left);
    while (tokens[focus + step] && isLevel(focus, from)) focus += step;
    while (tokens[focus + step] && isLevel(focus, focus + step) && isShort(focus)) focus += step;
  }
  // Extending a whole phrase starts from the end that the arrow points at.
  if (extend && run?.isWhole && step < 0) [run, focus] = [{ anchor: run.focus }, Math.max(run.anchor - 1, 0)];
  run = { anchor: extend && run ? run.anchor : focus, focus };
}

function between(start, end) {
  const inside = tokens.map((_, index) => index).filter((index) => start <= idOf(index) && idOf(index) < end);
  return inside.length ? { anchor: inside[0], focus: inside.at(-1), isWhole: true } : null;
}

function takeSentence(step) {
  const starts = listed("sentences").map(Number);
  const here = starts.findLastIndex((start) => start <= idOf(run?.focus ?? asked()));
  const wanted = Math.min(Math.max(here + step, 0), starts.length - 1);
  run = between(starts[wanted], starts[wanted + 1] ?? Infinity);
}

// To the smallest of the parser's phrases that is larger; for a word just found, one that it
// opens or closes.
function widen(isFound = false) {
  const [first, last] = ends(run);
  const size = ({ anchor, focus }) => focus - anchor;
  const around = listed("phrases")
    .map((phrase) => between(...phrase.split("-").map(Number)))
    .filter((phrase) => phrase && phrase.anchor <= first && last <= phrase.focus)
    .filter((phrase) => (isFound ? phrase.focus === last || phrase.anchor === first : size(phrase) > last - first));
  run = around.sort((one, other) => size(one) - size(other))[0] ?? run;
}

// Looks backwards from the anaphor, and on round from the end. Digits are typed too, as in 5-HT.
function keepFinding(key) {
  const isLetter = key.length === 1 && /[\p{L}\p{N}-]/u.test(key);
  if (!isLetter && key !== "Backspace" && key !== "/") {
    const missed = run || key === "Escape" ? "" : typed;
    typed = null;
    paint();
    if (missed) throw new Error(`No word here starts with “${missed}”.`);
    return false;
  }
  const from = key === "/" && run ? run.found : asked();
  typed = isLetter ? typed + key.toLowerCase() : key === "/" ? typed : typed.slice(0, -1);
  const order = tokens.map((_, back) => (from - 1 - back + 2 * tokens.length) % tokens.length);
  const found = order.find((index) => typed && tokens[index].textContent.toLowerCase().startsWith(typed));
  run = found === undefined ? null : { anchor: found, focus: found, isWhole: true };
  if (run) widen(true);
  if (run) run.found = found;
  return true;
}

function open() {
  const runs = [...pieces, run].filter(Boolean);
  return runs.length ? [{ id: runs.map(nameOf).join("+"), words: runs.map(wordsOf).join(" … "), runs }] : [];
}

function wordsOf(some) {
  const range = new Range();
  range.setStartBefore(tokens[ends(some)[0]]);
  range.setEndAfter(tokens[ends(some)[1]]);
  return range.toString();
}

function paint() {
  const picked = [...held, ...open()];
  mark("held", held.map(({ id }) => `[data-keys="${id}"]`).join());
  const runs = { selected: picked.flatMap((antecedent) => antecedent.runs), bounded: ownBounds ? [ownBounds] : [] };
  for (const [style, own] of Object.entries(runs)) {
    mark(style, null);
    for (const [first, last] of own.map(ends)) tokens.slice(first, last + 1).forEach((token) => token.classList.add(style));
  }
  const title = document.querySelector("#asked");
  if (title) title.dataset.words ??= title.textContent;
  if (title) title.textContent = ownBounds ? wordsOf(ownBounds) : title.dataset.words;
  const label = document.querySelector("#selection");
  const words = picked.map((antecedent) => antecedent.words).join(" + ") + (pieces.length && !run ? " …" : "");
  if (label) label.textContent = typed === null ? words : `/${typed}  ${words}`;
}
