// Zooming and panning the trees, and stepping through the Hobbs search.
import { keyOf, mark, withKey } from "./linking.js";
import "./shortcuts.js";

const SMALLEST_LEGIBLE = 0.85;

const caption = document.querySelector("#step");
const steps = JSON.parse(caption.dataset.steps);
let position = -1;

function setScale(canvas, scale) {
  const tree = canvas.querySelector("svg");
  const { width, height } = tree.viewBox.baseVal;
  const middle = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
  canvas.dataset.scale = Math.min(Math.max(scale, 0.1), 4);
  tree.setAttribute("width", Math.floor(width * canvas.dataset.scale));
  tree.setAttribute("height", Math.floor(height * canvas.dataset.scale));
  canvas.scrollLeft = middle * canvas.scrollWidth - canvas.clientWidth / 2;
}

const fitting = (canvas) => Math.min(canvas.clientWidth / canvas.querySelector("svg").viewBox.baseVal.width, 1);

// Scrolls one pane, and leaves the page where it is.
function centre(pane, element) {
  if (!element) return;
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  pane.scrollBy(inner.x + inner.width / 2 - outer.x - outer.width / 2, inner.y + inner.height / 2 - outer.y - outer.height / 2);
}

function prepare(sentence) {
  const canvas = sentence.querySelector(".canvas");
  if (!sentence.open || canvas.dataset.scale) return;
  setScale(canvas, Math.max(fitting(canvas), SMALLEST_LEGIBLE));
  centre(canvas, canvas.querySelector(".is-anaphor"));
}

function reveal(node) {
  if (!node) return;
  node.closest("details").open = true;
  prepare(node.closest("details"));
  node.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function step(by) {
  position = Math.min(Math.max(position + by, 0), steps.length - 1);
  const { text, node, key } = steps[position];
  caption.textContent = `${position + 1}/${steps.length} · ${text}`;
  const ofNode = `[data-nodes~="${CSS.escape(node)}"]`;
  mark("stepped", key ? `${ofNode}, :is(tr, span)${withKey(key)}` : ofNode);
  reveal(document.querySelector(ofNode));
  centre(document.querySelector(".rows"), document.querySelector(".rows .stepped"));
}

for (const sentence of document.querySelectorAll(".sentence")) {
  const canvas = sentence.querySelector(".canvas");
  sentence.addEventListener("toggle", () => prepare(sentence));
  prepare(sentence);
  sentence.querySelector(".zoom").addEventListener("click", ({ target }) => {
    const { zoom } = target.dataset;
    if (zoom) setScale(canvas, zoom === "fit" ? fitting(canvas) : canvas.dataset.scale * zoom);
  });
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return; // Pinching a touchpad arrives as Ctrl and the wheel.
    event.preventDefault();
    setScale(canvas, canvas.dataset.scale * Math.exp(-event.deltaY / 300));
  });
  canvas.addEventListener("mousemove", (event) => {
    if (event.buttons === 1) canvas.scrollBy(-event.movementX, -event.movementY);
  });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-step]");
  if (button) step(Number(button.dataset.step));
  else if (target.closest("#candidates tr[data-keys]") && !target.closest("button")) reveal(document.querySelector(`.node${withKey(keyOf(target))}`));
});

// A candidate's binding tree shows inside the parse for as long as its row is the last pointed at.
for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const nodes = document.querySelector(`#candidates tr${withKey(keyOf(target)) || "[hidden]"}`)?.dataset.binding;
    if (nodes) mark("bound", nodes.split(" ").map((node) => `.parse [data-nodes~="${CSS.escape(node)}"]`).join());
  });
}

centre(document.querySelector(".excerpt"), document.querySelector(".excerpt .anaphor"));
