// The list of events, its filters, and what a newcomer sees in its place.

function drawFilters() {
  const changed = attempt(async ({ target }) => {
    ui.filters[target.name] = target.name === "type" && target.value ? `${target.value.trim().replace(/\*$/, "")}*` : target.value;
    ui.pages = [];
    await refresh();
  });
  const choice = (name, all, options) => h("select", { name, id: `filter-${name}`, "aria-label": all, onchange: changed }, option("", all), options);
  fill($("filters"),
    choice("provider", "Both providers", ["qidtvm", "iorq"].map((provider) => option(provider, providerName(provider)))),
    h("input", { name: "type", id: "filter-type", type: "search", placeholder: "Type starts with…  /", "aria-label": "Event type", oninput: changed }),
    choice("to", "Any destination", []),
    choice("outcome", "Any outcome", ["delivered", "pending", "failed", "stopped", "unsent"].map((outcome) => option(outcome))));
}

function drawDestinationFilter() {
  const select = $("filter-to"), chosen = select.value;
  const names = [...new Set(["", ...ui.state.destinations.map((d) => d.name), chosen])];
  if (names.join() === [...select.options].map((o) => o.value).join()) return;
  fill(select, names.map((name) => option(name, name || "Any destination")));
  select.value = chosen;
}

function eventItem(event) {
  return h("button", {
    class: "item", type: "button", "data-key": event.id, "aria-current": String(event.id === ui.event?.id),
    tabindex: event.id === (ui.events.find((e) => e.id === ui.event?.id) ?? ui.events[0]).id ? 0 : -1, onclick: attempt(() => select(event.id)),
  },
  h("div", { class: "row spread" }, h("b", { class: "clip", title: event.type }, event.type), pill(event.outcome)),
  h("div", { class: "row spread soft small" }, h("span", { class: "clip" }, `${providerName(event.provider)} · ${event.ref}`), h("span", { class: "clip" }, dateTime(event.at))),
  timeline(event, false));
}

function drawList() {
  const turn = (pages) => attempt(async () => {
    ui.pages = pages;
    await refresh();
    $("list").scrollTop = 0;
  });
  const filtered = Object.values(ui.filters).some(Boolean);
  const omitted = saved ? ui.state.events - shownCase().events.length : 0;
  fill($("list"),
    ui.events.map(eventItem),
    !ui.events.length && h("p", { class: "empty soft" }, filtered ? "No event matches these filters." : saved ? "Nothing was sent." : "Events will appear here as they happen."),
    (ui.pages.length > 0 || ui.nextBefore) && h("div", { class: "row pager" },
      button("Newer", turn(ui.pages.slice(0, -1)), { disabled: !ui.pages.length }),
      button("Older", turn([...ui.pages, ui.nextBefore]), { disabled: !ui.nextBefore })),
    omitted > 0 && h("p", { class: "empty soft" }, `This report leaves out ${count(omitted, "earlier event")}. The JSON report has them all.`));
}

// move selects the event so many places further down the list.
async function move(by) {
  const next = ui.events[ui.events.findIndex((event) => event.id === ui.event?.id) + by];
  if (!next) return;
  await select(next.id);
  $("list").querySelector('[aria-current="true"]')?.focus();
}

function welcome() {
  const ready = ui.state.destinations.length > 0;
  return h("div", { class: "empty", id: "welcome" },
    h("h2", {}, "No events yet"),
    h("p", { class: "soft" }, "hooksim sends your receiver the webhooks of QI DTVM and IORQ, and shows each attempt here."),
    h("ol", {},
      !ready && h("li", {}, "Give it somewhere to send. Start it with your receiver's URL, or with its own receiver:",
        h("pre", {}, "hooksim serve --to http://localhost:3000/webhooks\nhooksim serve --to builtin"),
        h("p", {}, "Or register an IORQ webhook with the curl command that it printed when it started.")),
      h("li", {}, button("Emit an event", attempt(emitDialog), { class: "primary" }), " or, from a terminal:",
        h("pre", {}, `hooksim trigger iorq installment.settled --server ${location.origin}`)),
      h("li", {}, "Inject a fault, emit again, and advance the clock to watch the retries."),
      h("li", {}, "Save what you did as a scenario, to repeat it in CI.")));
}
