// Files dropped anywhere on the page go to the upload form.
const form = document.querySelector("#upload");
const hasFiles = (event) => event.dataTransfer.types.includes("Files");

// The server refuses by the size alone, and a browser shows nothing useful of that.
form.elements.files.addEventListener("change", ({ target }) => {
  const megabytes = [...target.files].reduce((sum, file) => sum + file.size, 0) / 1e6;
  const advice = `Up to ${form.dataset.megabytes} MB can be uploaded at once. Zip the files, or use anaphora import.`;
  target.setCustomValidity(megabytes > form.dataset.megabytes ? advice : "");
});

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  form.classList.add("current");
});
document.addEventListener("dragleave", () => form.classList.remove("current"));
document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  form.elements.files.files = event.dataTransfer.files;
  form.elements.files.dispatchEvent(new Event("change"));
  form.requestSubmit();
});
