// The picture of an event: one lane for each destination, and one mark for each request.

const markKinds = {
  delivered: { tone: "good", label: "delivered" },
  lost: { tone: "warn hollow", label: "received, but the provider saw no answer" },
  refused: { tone: "bad", label: "refused" },
  unreached: { tone: "bad", label: "not reached" },
  forgery: { tone: "warn", label: "forgery" },
  due: { tone: "due hollow", label: "due" },
};

function kindOf(mark) {
  if (mark.kind === "forgery" || mark.kind === "due") return mark.kind;
  if (mark.status >= 200 && mark.status < 300) return "delivered";
  if (!mark.reached) return "unreached";
  return mark.status === 0 ? "lost" : "refused";
}

// Each kind has a shape of its own, so that none depends on colour alone.
function shape(kind, x, y, r) {
  const attributes = { class: `mark ${markKinds[kind].tone}` };
  if (kind === "unreached") return svg("path", { ...attributes, d: `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}` });
  if (kind === "refused") return svg("rect", { ...attributes, x: x - r, y: y - r, width: 2 * r, height: 2 * r });
  if (kind === "forgery") return svg("path", { ...attributes, d: `M${x} ${y - r}l${r} ${2 * r}h${-2 * r}z` });
  return svg("circle", { ...attributes, cx: x, cy: y, r });
}

const marksOf = (lane) => [...lane.marks.slice(0, 120), ...(lane.due ? [{ kind: "due", at: lane.due }] : [])];

// columns places each instant. A wait's width grows with its square root, or the first six
// attempts of a 70-hour schedule would be one dot.
function columns(event, width, step) {
  const times = [...new Set([event.at, ...event.lanes.flatMap(marksOf).map((mark) => mark.at)].map(Date.parse))].sort((a, b) => a - b);
  const slots = times.map((time) => Math.max(1, ...event.lanes.map((lane) => marksOf(lane).filter((mark) => Date.parse(mark.at) === time).length)));
  const weights = times.map((time, i) => (i ? Math.sqrt(time - times[i - 1]) : 0));
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  step = Math.min(step, width / sum(slots));
  const spare = (width - step * (sum(slots) - 1)) / (sum(weights) || 1);
  let x = 0;
  return { step, times, xs: times.map((_, i) => (x += i ? weights[i] * spare + slots[i - 1] * step : 0)) };
}

function timeline(event, large) {
  if (!event.lanes.length) return h("p", { class: "soft small" }, "It went to no destination.");
  const [width, left, right, row, r, step] = large ? [760, 120, 100, 30, 5.5, 27] : [380, 84, 34, 16, 3, 11];
  const { step: slot, times, xs } = columns(event, width - left - right, step);
  const bottom = event.lanes.length * row;
  const lanes = event.lanes.map((lane, n) => {
    const y = (n + 0.5) * row, used = new Map();
    const received = lane.marks.filter((mark) => mark.reached && mark.kind !== "forgery").length;
    const most = large ? 16 : 11;
    return [
      svg("text", { x: 0, y: y + 4 }, lane.to.length > most ? "…" + lane.to.slice(1 - most) : lane.to),
      svg("line", { class: "rail", x1: left, x2: width - right, y1: y, y2: y }),
      (large || received > 1) && svg("text", { x: width, y: y + 4, "text-anchor": "end" }, `${large ? "received " : ""}${received}×`),
      marksOf(lane).map((mark) => {
        const column = times.indexOf(Date.parse(mark.at));
        used.set(column, (used.get(column) ?? -1) + 1);
        const x = left + xs[column] + used.get(column) * slot;
        return [shape(kindOf(mark), x, y, r), large && mark.id && svg("circle", {
          class: `halo ${mark.id === ui.shown ? "current" : ""}`, cx: x, cy: y, r: r + 5.5, onclick: () => show(mark.id),
        }, svg("title", {}, `${requestName(mark)}: ${markKinds[kindOf(mark)].label}`))];
      }),
    ];
  });
  const axis = large && times.slice(0, 40).map((time, i) => [
    svg("line", { class: "instant", x1: left + xs[i], x2: left + xs[i], y1: 0, y2: bottom + 4 }),
    i > 0 && xs[i] - xs[i - 1] > 22 && svg("text", { x: left + (xs[i] + xs[i - 1]) / 2, y: bottom + 12, "text-anchor": "middle" }, span(time - times[i - 1])),
  ]);
  const length = span(times.at(-1) - times[0]);
  const total = large && times.length > 1 && [svg("text", { x: 0, y: bottom + 12 }, "waits"), svg("text", { x: width, y: bottom + 12, "text-anchor": "end" }, `${length} in all`)];
  return svg("svg", {
    class: "timeline", viewBox: `0 0 ${width} ${bottom + (total ? 18 : 0)}`, role: "img",
    "aria-label": `${count(event.requests, "request")} to ${count(event.lanes.length, "destination")} over ${length}`,
  }, axis, total, lanes);
}

function legend(event) {
  const kinds = new Set(event.lanes.flatMap(marksOf).map(kindOf));
  return h("div", { class: "row legend" }, Object.keys(markKinds).filter((kind) => kinds.has(kind)).map((kind) =>
    h("span", {}, svg("svg", { viewBox: "0 0 14 14", "aria-hidden": true }, shape(kind, 7, 7, 4)), markKinds[kind].label)));
}

const requestName = (mark) => (mark.kind === "attempt" ? `attempt ${mark.attempt}` : mark.kind);
