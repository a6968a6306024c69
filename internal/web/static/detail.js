// The selected event: its picture, its requests, and one of three views.

const mostRows = 300;

const requestsOf = (event) => event.lanes.flatMap((lane) => lane.marks.map((mark) => ({ ...mark, to: lane.to }))).sort((a, b) => a.seq - b.seq);

async function select(id) {
  const event = await source.event(id);
  if (event?.id !== ui.event?.id) Object.assign(ui, { selected: null, compared: [] });
  ui.event = event;
  drawList();
  await drawDetail();
}

const show = attempt((id) => {
  Object.assign(ui, { selected: id, tab: "request" });
  return drawDetail();
});

// comparedPair returns the two requests to compare: those ticked, or else a destination's first and last.
function comparedPair(requests) {
  if (ui.compared.length === 2) return ui.compared;
  const own = requests.filter((request) => request.to === requests[0].to);
  const pool = own.length > 1 ? own : requests;
  return [pool[0].id, pool.at(-1).id];
}

function requestRow(event, request) {
  const tick = attempt(({ target }) => {
    ui.compared = [...ui.compared.filter((id) => id !== request.id), ...(target.checked ? [request.id] : [])].slice(-2);
    if (ui.compared.length === 2) ui.tab = "compare";
    return drawDetail();
  });
  const kind = markKinds[kindOf(request)];
  return h("tr", { "aria-current": String(request.id === ui.shown && ui.tab === "request") },
    h("td", {}, button(requestName(request), () => show(request.id), { "data-key": `show ${request.id}` })),
    h("td", {}, request.to),
    h("td", { title: dateTime(request.at) }, `+${span(between(event.at, request.at))}`),
    h("td", { class: kind.tone }, request.status || (request.answer ? `${request.answer}, lost` : "no answer")),
    h("td", { class: "soft" }, request.fault),
    h("td", {}, h("input", {
      type: "checkbox", checked: ui.compared.includes(request.id), onchange: tick,
      "data-key": `compare ${request.id}`, "aria-label": `Compare ${request.to}, ${requestName(request)}`,
    })));
}

function eventActions(event) {
  const act = (label, step, done) => button(label, attempt(() => runStep(event.provider, step, done)), { class: "small" });
  const replayable = event.lanes.filter((lane) => lane.replayable);
  return [
    event.requests > 0 && act("Send a duplicate", { redeliver: event.id }, "A duplicate was sent."),
    event.provider === "iorq"
      ? replayable.map((lane) => act(event.lanes.length > 1 ? `Replay to ${lane.to}` : "Replay", { replay: { event: event.id, to: lane.to } }, "Replayed."))
      : replayable.length > 0 && act("Have support resend this type", { resend: event.type }, "Resent."),
  ];
}

let drawn = 0;

async function drawDetail() {
  const event = ui.event, turn = ++drawn;
  if (!event) return fill($("detail"), saved ? finding() : ui.state.events ? h("p", { class: "empty soft" }, "Select an event. The keys j and k move through the list.") : welcome());
  const requests = requestsOf(event);
  ui.shown = ui.selected ?? requests.at(-1)?.id; // the newest, until one is chosen
  const tabs = [requests.length > 0 && ["request", "Request"], requests.length > 1 && ["compare", "Compare two"], event.forms && ["forms", "Native, remounted and v1"]].filter(Boolean);
  const tab = (tabs.find(([name]) => name === ui.tab) ?? tabs[0])?.[0];
  const view = await {
    request: async () => requestView(await source.delivery(ui.shown)),
    compare: async () => compareView(...await Promise.all(comparedPair(requests).map(source.delivery))),
    forms: () => formsView(event.forms),
  }[tab]?.();
  if (turn !== drawn) return; // a later drawing has begun
  const open = (name) => attempt(() => {
    ui.tab = name;
    return drawDetail();
  });
  fill($("detail"),
    saved && finding(),
    h("div", { class: "row spread" }, h("div", { class: "row" }, h("h2", { id: "title" }, event.type), pill(event.outcome)), !saved && h("div", { class: "row" }, eventActions(event))),
    h("p", { class: "soft" }, [providerName(event.provider), event.name, `ref ${event.ref}`, `${dateTime(event.at)} UTC`].filter(Boolean).join(" · ")),
    h("div", { class: "card" }, timeline(event, true), legend(event)),
    requests.length > 0 && h("div", { class: "card scroll", "data-key": `requests ${event.id}` }, h("table", { id: "requests" },
      h("thead", {}, h("tr", {}, ["Request", "To", "When", "Status", "Injected", "Compare"].map((title) => h("th", {}, title)))),
      h("tbody", {}, requests.slice(-mostRows).map((request) => requestRow(event, request))))),
    requests.length > mostRows && h("p", { class: "soft small" }, `The last ${mostRows} of ${requests.length} requests.`),
    h("div", { class: "row tabs" }, tabs.map(([name, label]) => button(label, open(name), { "aria-pressed": String(name === tab), id: `tab-${name}` }))),
    view);
}
