// Building the page. Text only ever enters it as text nodes and attribute values.

const $ = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// fill replaces what a part of the page holds, and keeps the focus and the scrolling of
// the elements that have a data-key.
function fill(parent, ...children) {
  const keyed = () => [...parent.querySelectorAll("[data-key]")];
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const scrolled = new Map(keyed().map((element) => [element.dataset.key, element.scrollTop]));
  parent.replaceChildren(...present(children));
  for (const element of keyed()) {
    if (scrolled.get(element.dataset.key)) element.scrollTop = scrolled.get(element.dataset.key);
    if (element.dataset.key === focused) element.focus({ preventScroll: true });
  }
}

const button = (label, onclick, attributes = {}) => h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);
const option = (value, label = value) => h("option", { value }, label);

const tones = { delivered: "good", ACTIVE: "good", pass: "good", pending: "warn", warning: "warn", failed: "bad", fail: "bad", error: "bad", SUSPENDED: "bad" };
const pill = (word) => h("span", { class: `pill ${tones[word] ?? ""}` }, word.replace("_", " "));
const providerName = (provider) => ({ qidtvm: "QI DTVM", iorq: "IORQ" })[provider];
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const dateTime = (time) => new Date(time).toISOString().slice(0, 19).replace("T", " ");
const between = (from, to) => new Date(to) - new Date(from);

// span writes milliseconds in their two largest units: "70h36m".
function span(ms) {
  const seconds = Math.round(ms / 1000);
  const parts = [[Math.floor(seconds / 3600), "h"], [Math.floor(seconds / 60) % 60, "m"], [seconds % 60, "s"]];
  return parts.filter(([n]) => n > 0).slice(0, 2).map(([n, unit]) => n + unit).join("") || "0s";
}

let noticeTimer;
function notify(text, bad = false) {
  $("notice").textContent = text;
  $("notice").className = bad ? "bad" : "";
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => ($("notice").textContent = ""), bad ? 9000 : 3500);
}

// attempt runs an action, and shows its error.
const attempt = (action) => async (...args) => {
  try {
    await action(...args);
  } catch (error) {
    notify(error.message, true);
  }
};

function copyButton(label, text) {
  return button(label, async () => {
    try {
      await navigator.clipboard.writeText(text);
      notify("Copied.");
    } catch { // a page on plain http, off this machine, has no clipboard
      openDialog("Copy this", [h("textarea", { readonly: true, cols: 70, onfocus: (e) => e.target.select() }, text)]);
    }
  }, { class: "small" });
}
