// The clock, the destinations' health and, in a report, the list of cases.

const reading = (label, text, id) => h("div", {}, h("span", { class: "soft" }, label), h("span", { id }, text));

function drawClock() {
  if (saved) {
    const { command, summary, passed, seed } = saved.report;
    return fill($("clock"), reading(`Report of hooksim ${command}, seed ${seed}`, h("b", { class: passed ? "good" : "bad" }, summary), "summary"));
  }
  const { now, next_due: due, speed, events, deliveries } = ui.state;
  fill($("clock"),
    reading(`Simulated time, ${speed ? `at ${speed}×` : "moved by steps"}`, `${dateTime(now)} UTC`, "now"),
    reading("Next retry", due ? `in ${span(Math.max(0, between(now, due)))}` : "none", "next-due"),
    reading("History", `${count(events, "event")}, ${count(deliveries, "request")}`, "history"));
}

function destinationCard(d) {
  const act = (label, step, done) => button(label, attempt(() => runStep(d.provider, step, done)), { class: "small", "data-key": `${d.provider} ${d.name} ${label}` });
  return h("div", { class: "card destination" },
    h("div", { class: "row spread" }, h("b", { class: "clip", title: d.name }, d.name), pill(d.status ?? d.role)),
    h("p", { class: "soft small" }, [providerName(d.provider), d.contract_version, d.stand_in && "stand-in"].filter(Boolean).join(" · ")),
    !d.stand_in && h("p", { class: "soft mono" }, d.url),
    d.failing_since && h("p", { class: "warn small" }, `Failing since ${dateTime(d.failing_since)}`),
    d.suspension_reason && h("p", { class: "bad small" }, `Suspended ${dateTime(d.suspended_at)}: `, h("span", { lang: "pt-BR" }, d.suspension_reason)),
    d.faults.length > 0 && h("p", { class: "warn small" }, `Faults: ${d.faults.join(", ")}`),
    !saved && h("div", { class: "row" },
      d.faults.length > 0 && act("Clear faults", { fault: { to: d.name, clear: true } }, "The faults are cleared."),
      d.status && d.status !== "ACTIVE" && act("Reactivate", { reactivate: d.name }, "It is ACTIVE."),
      d.status === "ACTIVE" && [act("Test", { test_event: d.name }, "A test event was sent."), act("Replay undelivered", { replay: { to: d.name } }, "Replayed.")]));
}

function caseItem(c, i) {
  const open = attempt(async () => {
    Object.assign(ui, { reportCase: i, event: null, pages: [] });
    await refresh();
  });
  return h("button", { class: "item", type: "button", "data-key": `case ${i}`, "aria-current": String(i === ui.reportCase), title: c.name, onclick: open },
    h("div", { class: "row spread" }, h("span", {}, saved.report.command === "check" ? c.id : c.name), pill(c.outcome)));
}

function drawSidebar() {
  const { destinations, trimmed } = ui.state;
  const rank = (item) => ["error", "fail", "warning", "not_verified", "pass"].indexOf(item.outcome);
  fill($("sidebar"),
    saved && [h("h3", {}, "Results"), h("div", { class: "card scroll cases", "data-key": "cases" },
      saved.report.cases.map((c, i) => [c, i]).sort(([a], [b]) => rank(a) - rank(b)).map(([c, i]) => caseItem(c, i)))],
    h("h3", {}, "Destinations"),
    destinations.length ? destinations.slice(0, 100).map(destinationCard) : h("p", { class: "soft" }, "None yet."),
    destinations.length > 100 && h("p", { class: "soft" }, `and ${destinations.length - 100} more`),
    trimmed?.events > 0 && h("p", { class: "warn small" }, `The oldest ${count(trimmed.events, "finished event")} were dropped. --history keeps more.`));
}

// finding shows how a report's case ended.
function finding() {
  const c = saved.report.cases[ui.reportCase];
  if (!c) return null;
  const line = (label, text) => h("tr", {}, h("th", {}, label), h("td", {}, text));
  return h("div", { class: "card", id: "finding" },
    h("div", { class: "row" }, pill(c.outcome), h("h2", {}, c.name)),
    c.summary !== c.name && h("p", {}, c.summary),
    h("table", { class: "facts" }, h("tbody", {}, c.details.map((d) => line(d.label, d.text)))),
    c.expectations.length > 0 && h("details", {}, h("summary", { class: "soft" }, count(c.expectations.length, "expectation")),
      h("table", { class: "facts" }, h("tbody", {}, c.expectations.map((e) => line(pill(e.outcome), `${e.subject}: expected ${e.expected}, got ${e.actual}`))))),
    saved.report.notes.map((note) => h("p", { class: "warn small" }, note)));
}
