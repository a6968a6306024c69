// Where the page's data comes from: the control API, or the report that it is part of.

const saved = JSON.parse($("data").textContent);
const pageSize = 50;

// What is on show.
const ui = {
  state: null, filters: {}, pages: [], events: [], nextBefore: null,
  event: null, selected: null, shown: null, compared: [], tab: "request", exact: true,
  reportCase: saved ? Math.max(0, saved.report.cases.findIndex((c) => c.outcome !== "pass" && c.outcome !== "not_verified")) : 0,
};

async function call(path, options) {
  const response = await fetch(`_sim/${path}`, options).catch(() => {
    throw new Error("hooksim does not answer. Is it still running?");
  });
  const isJSON = response.headers.get("Content-Type")?.startsWith("application/json");
  const answer = await (isJSON ? response.json() : response.text());
  if (!response.ok) throw Object.assign(new Error(answer.message?.replace(/^body:\d+:\d+: /, "") ?? answer), { status: response.status });
  return answer;
}

const post = (path, body) => call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body });

const live = {
  state: () => call("state"),
  events: (query) => call(`events?${new URLSearchParams({ ...query, limit: pageSize })}`),
  event: (id) => call(`events/${encodeURIComponent(id)}`).catch((error) => (error.status === 404 ? null : Promise.reject(error))),
  delivery: (id) => call(`deliveries/${encodeURIComponent(id)}`),
};

const shownCase = () => saved.cases[ui.reportCase] ?? { state: { destinations: [] }, events: [] };

const report = {
  state: async () => ({ ...shownCase().state, revision: ui.reportCase }),
  async events({ provider, type, to, outcome, before }) {
    const is = (wanted, actual) => !wanted || wanted === actual;
    const events = shownCase().events.filter((e) => is(provider, e.provider) && is(outcome, e.outcome) &&
      e.type.startsWith((type ?? "").replace(/\*$/, "")) && (!to || e.lanes.some((lane) => lane.to === to)));
    const start = Number(before || 0);
    return { events: events.slice(start, start + pageSize), next_before: start + pageSize < events.length ? start + pageSize : null };
  },
  event: async (id) => shownCase().events.find((e) => e.id === id) ?? null,
  delivery: async (id) => saved.deliveries[id],
};

const source = saved ? report : live;

// runStep runs one step, given as an object or as JSON text, and shows what came of it.
async function runStep(provider, step, done) {
  const ran = await post(`${provider}/steps`, `[${typeof step === "string" ? step : JSON.stringify(step)}]`);
  notify(ran.notes[0] ?? done);
  if (ran.events.length) await select(ran.events[0].id);
  await refresh();
}
