// Pointing at or focusing a row, node or phrase lights up all that share its first key.

export function mark(className, selector) {
  for (const old of document.querySelectorAll(`.${className}`)) old.classList.remove(className);
  const found = selector ? [...document.querySelectorAll(selector)] : [];
  for (const element of found) element.classList.add(className);
  return found;
}

export function keyOf(element) {
  return element.closest?.("[data-keys]")?.dataset.keys.split(" ")[0];
}

export function withKey(key) {
  return key && `[data-keys~="${key}"]`;
}

export function isShortcut(event) {
  const isElsewhere = event.target.closest?.('input:not([type="checkbox"]), select, textarea, dialog[open]')
    || (event.key === "Enter" && event.target.closest?.("a, button, summary"));
  const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  return !isElsewhere && !isBrowsers;
}

for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, (event) => mark("lit", withKey(keyOf(event.target))));
}
