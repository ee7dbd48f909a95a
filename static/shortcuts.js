// A key presses the control that names it, or goes into the box that does.
import { isShortcut } from "./linking.js";

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return document.activeElement.blur();
  if (!isShortcut(event) || (event.repeat && !"[]".includes(event.key))) return;
  const isRow = event.key === "Enter" && event.target.matches("tr");
  const control = isRow ? event.target : document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (!control.matches("input, textarea")) return control.click();
  control.closest("details")?.setAttribute("open", "");
  control.focus();
});

document.addEventListener("change", ({ target }) => target.matches("[data-submits]") && target.form.requestSubmit());
