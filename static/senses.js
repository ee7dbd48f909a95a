// The sense screen's keys.
import { answer, control, press, question, start } from "./answering.js";
import { isShortcut } from "./linking.js";

const OWN_KEYS = /^(Enter|[a-z0-9?.=-])$/;

function act({ key }) {
  const chosen = control(key);
  if (key === ".") return chosen && (chosen.checked = !chosen.checked);
  if (!chosen) throw new Error(`There is no sense ${key}.`);
  const ticked = document.querySelectorAll('[name="nouns"]:is([type="hidden"], :checked)');
  const noun = [...ticked].flatMap((input) => input.value.split(" "));
  return answer({ sense: chosen.dataset.sense, noun, model: question().model });
}

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (!isShortcut(event) || event.repeat || !OWN_KEYS.test(key)) return;
  event.preventDefault();
  press(key);
});

start({ act });
