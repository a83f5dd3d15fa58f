// @ts-check
"use strict";

const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
const heading = /** @type {HTMLElement} */ (document.getElementById("cases"));
const shown = /** @type {HTMLElement} */ (document.getElementById("shown"));
const nothing = /** @type {HTMLElement} */ (document.getElementById("nothing"));
const search = /** @type {HTMLInputElement} */ (form.querySelector("[name=words]"));
const familyMenu = /** @type {HTMLSelectElement} */ (form.querySelector("[name=family]"));
const ruleMenu = /** @type {HTMLSelectElement} */ (form.querySelector("[name=rule]"));
const statusBoxes = [...form.querySelectorAll("input")].filter((input) => input.name === "status");

const cases = [...document.querySelectorAll("details")].map((element) => ({
  element,
  badge: /** @type {HTMLElement} */ (element.querySelector(".badge")),
  note: /** @type {HTMLElement} */ (element.querySelector("em")),
  status: element.dataset.status ?? "",
  outcomes: (element.dataset.outcomes ?? "").split(" ").map((mark) => mark.split(":")),
  text: [...element.querySelectorAll("summary > span + span, .mismatch dd, .why")]
    .map((part) => part.textContent)
    .concat(element.dataset.outcomes?.replaceAll(/:\w+/g, "") ?? "")
    .join(" ")
    .toLowerCase(),
}));

/** The statuses, the gravest first. */
const gravity = ["failed", "warned", "known", "passed", "skipped"];

/** The id of the button whose cases alone are shown, or "". */
let group = "";
/** The element id of the case that the address names, or "". */
let current = "";

/**
 * @param {string} id
 * @returns {boolean} Whether a rule is the chosen one, or of the chosen family.
 */
function isChosen(id) {
  return ruleMenu.value ? id === ruleMenu.value : !familyMenu.value || id.startsWith(`${familyMenu.value}.`);
}

/**
 * Shows the cases that fit the filters. As in the counts, a case has the status
 * of its gravest outcome among the chosen rules.
 * @returns {void}
 */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const members = document.getElementById(group)?.dataset.cases?.split(" ");
  const ofGroup = members && new Set(members.map((id) => `case-${id}`));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const item of cases) {
    const own = gravity.find((label) => item.outcomes.some((outcome) => isChosen(outcome[0]) && outcome[1] === label));
    const status = own ?? item.status;
    const others = item.outcomes.filter(([, label]) => status !== item.status && label === item.status).map(([id]) => id);
    const fits = own !== undefined && (ofGroup?.has(item.element.id) ?? true) && words.every((word) => item.text.includes(word));
    if (fits) {
      counts.set(status, (counts.get(status) ?? 0) + 1);
    }
    item.element.hidden = !fits || !statusBoxes.some((box) => box.checked && box.value === status);
    if (item.element.dataset.status !== status) {
      item.element.dataset.status = item.badge.textContent = status;
      item.badge.className = `badge mark ${status}`;
      item.note.textContent = others.length > 0 ? `For another rule it is ${item.status}: ${others.join(", ")}` : "";
      item.note.hidden = others.length === 0;
    }
  }
  for (const box of statusBoxes) {
    /** @type {HTMLElement} */ (box.nextElementSibling).textContent = String(counts.get(box.value) ?? 0);
  }
  const count = cases.filter((item) => !item.element.hidden).length;
  shown.textContent = `${count} of ${cases.length}${ofGroup ? ", as chosen above" : ""}`;
  nothing.hidden = count > 0;
}

/**
 * Puts the open case and the filters into the address, as in #case-ID&family=robots.
 * @returns {void}
 */
function remember() {
  const hide = statusBoxes.filter((box) => !box.checked).map((box) => box.value).join(" ");
  const filters = Object.entries({ words: search.value, family: familyMenu.value, rule: ruleMenu.value, group, hide });
  const parts = [
    document.getElementById(current)?.hidden ? "" : current,
    String(new URLSearchParams(filters.filter(([, value]) => value))),
  ].filter(Boolean);
  history.replaceState(null, "", parts.length ? `#${parts.join("&")}` : location.href.split("#")[0]);
}

/**
 * Sets the filters as an address gives them, and goes to its case, or to the first of its rule or note.
 * @param {URLSearchParams} state
 * @returns {void}
 */
function restore(state) {
  search.value = state.get("words") ?? "";
  familyMenu.value = state.get("family") ?? "";
  ruleMenu.value = state.get("rule") ?? "";
  group = state.get("group") ?? "";
  for (const box of statusBoxes) {
    box.checked = !state.get("hide")?.split(" ").includes(box.value);
  }
  filter();
  const named = cases.find((item) => state.has(item.element.id))?.element;
  current = named?.id ?? "";
  if (named) {
    named.hidden = false;
    named.open = true;
    named.querySelector("summary")?.focus({ preventScroll: true });
    named.scrollIntoView();
  } else if (group || ruleMenu.value) {
    cases.find((item) => !item.element.hidden && item.note.hidden)?.element.setAttribute("open", "");
    heading.focus({ preventScroll: true });
    heading.scrollIntoView();
  }
}

/**
 * Shows only the cases of a rule or of a note, and opens the first.
 * @param {HTMLButtonElement} button
 * @returns {void}
 */
function jump(button) {
  const choice = new URLSearchParams(button.dataset.rule ? { rule: button.dataset.rule } : { group: button.id });
  // The browser notes the place to return to, so this comes before the page scrolls.
  history.pushState(null, "", `#${choice}`);
  restore(choice);
}

/**
 * Makes a set of buttons one stop for the Tab key, with the arrow keys to move within it.
 * @param {Element} set
 * @returns {void}
 */
function useArrows(set) {
  const buttons = [...set.querySelectorAll("button")];
  buttons.forEach((button, i) => {
    button.tabIndex = i === 0 ? 0 : -1;
    button.setAttribute("aria-keyshortcuts", "ArrowUp ArrowDown");
    button.addEventListener("click", () => jump(button));
    button.addEventListener("focus", () => buttons.forEach((other) => (other.tabIndex = other === button ? 0 : -1)));
    button.addEventListener("keydown", (event) => {
      /** @type {Record<string, number>} */
      const moves = { ArrowLeft: i - 1, ArrowUp: i - 1, ArrowRight: i + 1, ArrowDown: i + 1, Home: 0, End: buttons.length - 1 };
      const next = buttons[moves[event.key]];
      if (next && !event.altKey) {
        event.preventDefault();
        next.focus();
      }
    });
  });
}

// A family, a rule and a note each choose the cases anew.
for (const [menu, other] of [[familyMenu, ruleMenu], [ruleMenu, familyMenu]]) {
  for (const type of ["input", "change"]) {
    menu.addEventListener(type, () => (group = other.value = ""));
  }
}
for (const type of ["input", "change"]) {
  form.addEventListener(type, () => {
    filter();
    remember();
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => {
  restore(new URLSearchParams());
  remember();
});
for (const { element } of cases) {
  element.querySelector("summary")?.addEventListener("click", () => {
    // The click has not yet opened or closed the case.
    if (!element.open || current === element.id) {
      current = element.open ? "" : element.id;
    }
    remember();
  });
}
document.querySelectorAll("[data-arrows]").forEach(useArrows);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});
window.addEventListener("hashchange", () => restore(new URLSearchParams(location.hash.slice(1))));

form.hidden = false;
restore(new URLSearchParams(location.hash.slice(1)));
if (!location.hash) {
  cases.find((item) => item.status === "failed")?.element.setAttribute("open", "");
}
