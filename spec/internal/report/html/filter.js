// @ts-check
"use strict";

const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
const heading = /** @type {HTMLElement} */ (document.getElementById("cases"));
const shown = /** @type {HTMLElement} */ (document.getElementById("shown"));
const nothing = /** @type {HTMLElement} */ (document.getElementById("nothing"));
const ruleMenu = /** @type {HTMLSelectElement} */ (form.querySelector("select"));
const cases = [...document.querySelectorAll("details")];

/** @type {Set<string> | undefined} The element ids of one fault's cases, while only they are shown. */
let ofFault;

/** @returns {void} */
function filter() {
  const choice = new FormData(form);
  const statuses = choice.getAll("status");
  const words = String(choice.get("words")).toLowerCase().split(/\s+/);
  for (const item of cases) {
    const { status = "", rules = "" } = item.dataset;
    const text = `${item.querySelector("summary")?.textContent} ${rules}`.toLowerCase();
    item.hidden = !(
      statuses.includes(status) &&
      (ruleMenu.value === "" || rules.split(" ").includes(ruleMenu.value)) &&
      (ofFault?.has(item.id) ?? true) &&
      words.every((word) => text.includes(word))
    );
  }
  const count = cases.filter((item) => !item.hidden).length;
  shown.textContent = `${count} of ${cases.length}${ofFault ? ", for one fault" : ""}`;
  nothing.hidden = count > 0;
}

/**
 * Shows only the cases of a rule or of a fault, and opens the first.
 * @param {DOMStringMap} choice
 * @returns {void}
 */
function jump(choice) {
  form.reset();
  ruleMenu.value = choice.rule ?? "";
  if (choice.cases) {
    ofFault = new Set(choice.cases.split(" ").map((id) => `case-${id}`));
  }
  filter();
  cases.find((item) => !item.hidden)?.setAttribute("open", "");
  heading.focus({ preventScroll: true });
  heading.scrollIntoView();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => {
  ofFault = undefined;
  setTimeout(filter); // The fields are reset after this event.
});
for (const button of document.querySelectorAll("button")) {
  if (button.type === "button") {
    button.addEventListener("click", () => jump(button.dataset));
  }
}
form.hidden = false;
filter();
cases.find((item) => item.dataset.status === "failed")?.setAttribute("open", "");
