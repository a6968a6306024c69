// Keeping the page current, and its keys.

const pollInterval = 500;
let refreshes = 0;

// refresh draws everything again. Of several at once, the last to start wins.
async function refresh() {
  const turn = ++refreshes;
  const [state, page] = await Promise.all([source.state(), source.events({ ...ui.filters, before: ui.pages.at(-1) ?? "" })]);
  const blamed = saved && !ui.event && saved.deliveries[saved.report.cases[ui.reportCase]?.expectations.find((e) => e.outcome !== "pass")?.delivery];
  const wanted = ui.event?.id, id = wanted ?? (blamed ? blamed.event : page.events[0]?.id);
  const event = id ? await source.event(id) : null;
  if (turn !== refreshes) return;
  Object.assign(ui, { state, events: page.events, nextBefore: page.next_before });
  // An unchanged event is left alone, so that text can be selected in it while others arrive.
  const redraw = wanted === ui.event?.id && (!event || JSON.stringify(event) !== JSON.stringify(ui.event));
  if (redraw) {
    if (event?.id !== wanted) Object.assign(ui, { selected: blamed ? blamed.id : null, compared: [] });
    ui.event = event;
  }
  drawClock();
  drawSidebar();
  drawDestinationFilter();
  drawList();
  if (redraw) await drawDetail();
}

async function poll() {
  try {
    if (!document.hidden || !ui.state) {
      const state = await source.state();
      if (state.revision !== ui.state?.revision) await refresh();
      else {
        ui.state = state;
        drawClock();
      }
    }
  } catch (error) {
    notify(error.message, true);
  }
  if (!saved) setTimeout(poll, pollInterval);
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
  if (!saved) localStorage.setItem("theme", root.theme);
}

const actions = [
  ...(saved ? [] : [
    ["e", "Emit", emitDialog], ["f", "Fault", faultDialog], ["a", "Advance", advanceDialog], ["n", "Next retry", toNextRetry],
    ["s", "Save as scenario", saveDialog], ["r", "Reset", resetDialog],
  ]),
  ["t", "Theme", switchTheme],
];

const keys = new Map([...actions.map(([key, , action]) => [key, action]), ["j", () => move(1)], ["k", () => move(-1)], ["/", () => $("filter-type").focus()]]);

document.addEventListener("keydown", (event) => {
  // A dialog that has just closed keeps the focus until the next frame.
  const typing = event.target.matches("select, textarea, input:not([type=checkbox])") && !$("dialog").contains(event.target);
  const arrow = $("list").contains(event.target) && { ArrowDown: "j", ArrowUp: "k" }[event.key];
  const action = keys.get(arrow || event.key);
  if (!action || typing || $("dialog").open || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  attempt(action)();
});

if (!saved && localStorage.getItem("theme")) document.documentElement.dataset.theme = localStorage.getItem("theme");
fill($("actions"), actions.map(([key, label, action]) =>
  h("button", { type: "button", id: `action-${key}`, class: key === "e" && "primary", "aria-keyshortcuts": key, onclick: attempt(action) }, label, h("kbd", { "aria-hidden": true }, key))));
drawFilters();
poll();
