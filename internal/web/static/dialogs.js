// The actions that need a form.

const field = (label, control) => h("label", {}, label, control);

// openDialog shows a form. It closes once submit has succeeded, and otherwise shows why not.
function openDialog(title, content, action, submit) {
  const dialog = $("dialog"), error = h("p", { class: "bad", role: "alert", id: "dialog-error" });
  const confirm = action && h("button", { class: "primary", id: "confirm" }, action);
  const onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit();
      if (dialog.contains(confirm)) dialog.close();
    } catch (refusal) {
      error.textContent = refusal.message;
    }
    confirm.disabled = false;
  };
  fill(dialog, h("form", { onsubmit, onkeydown: (e) => e.key === "Enter" && (e.ctrlKey || e.metaKey) && confirm && e.currentTarget.requestSubmit() },
    h("h2", { id: "dialog-title" }, title), content, error,
    h("div", { class: "row buttons" }, button(action ? "Cancel" : "Close", () => dialog.close()), confirm)));
  dialog.showModal();
}

function providerChoice(onchange) {
  const select = h("select", { id: "provider", onchange }, ["iorq", "qidtvm"].map((provider) => option(provider, providerName(provider))));
  select.value = ui.event?.provider ?? ui.state.destinations.at(-1)?.provider ?? "iorq";
  return select;
}

// editsOf returns the keys of an emit that turn the example into what was typed. data goes
// whole; the envelope's ids and dates stay fresh unless they were changed.
function editsOf(example, typed) {
  if (typed === example) return "";
  try {
    if (JSON.parse(typed)?.constructor !== Object) throw new Error("it must be an object");
  } catch (error) {
    throw new Error(`The body is not valid JSON: ${error.message}`);
  }
  const before = members(example), after = members(typed), path = (key) => JSON.stringify(/^\w+$/.test(key) ? key : `[${JSON.stringify(key)}]`);
  const set = [...after].filter(([key, text]) => key === "data" || before.get(key) !== text).map(([key, text]) => `${path(key)}:${text.replaceAll("${", () => "$${")}`);
  return `,"set":{${set}},"remove":[${[...before.keys()].filter((key) => !after.has(key)).map(path)}]`;
}

async function emitDialog() {
  let example = "";
  const body = h("textarea", { id: "emit-body", spellcheck: "false" }), about = h("p", { class: "soft small" });
  const funds = [...new Set(ui.state.destinations.map((d) => d.fund_id).filter(Boolean))];
  const fund = h("select", { id: "fund" }, funds.map((id) => option(id))), fundField = field("Fund", fund);
  let types = [];
  const loadExample = async () => {
    const chosen = types.find((entry) => entry.type === type.value);
    about.textContent = `${chosen.summary} ${chosen.assumed ? `Assumed: ${chosen.assumed}` : ""}`;
    const answer = await call(`${provider.value}/catalog/${encodeURIComponent(chosen.type)}`);
    if (chosen.type === type.value) body.value = example = indented(answer.body);
  };
  const loadTypes = async () => {
    const catalog = await call(`${provider.value}/catalog`);
    types = catalog.types;
    fill(type, types.map((entry) => option(entry.type)));
    type.value = catalog.default;
    fundField.hidden = provider.value !== "iorq" || funds.length < 2;
    await loadExample();
  };
  const type = h("select", { id: "type", onchange: attempt(loadExample) }), provider = providerChoice(attempt(loadTypes));
  await loadTypes();
  openDialog("Emit an event", [
    h("div", { class: "columns" }, field("Provider", provider), field("Type", type)), about, fundField,
    field("Body. Left as it is, it gets fresh ids and values. Ctrl+Enter emits.", body),
  ], "Emit", () => {
    const inFund = provider.value === "iorq" && fund.value ? `,"fund_id":"${fund.value}"` : "";
    return runStep(provider.value, `{"emit":{"type":${JSON.stringify(type.value)}${inFund}${editsOf(example, body.value)}}}`, "Emitted.");
  });
}

// Each fault: its key, what it does, what its value means, and a first value.
const faultKinds = [
  ["outage", "Outage: requests do not reach it", "A number of attempts, a duration such as 3h, or true until cleared", "true"],
  ["lose_response", "Lost response: it gets the event, and the provider counts a timeout", "Attempts", "1"],
  ["hang_up", "Hang-up: the provider closes the connection at once", "Attempts", "1"],
  ["duplicate", "Duplicate: copies follow the next attempt", "Copies", "1"],
  ["burst", "Burst: the next attempt is several copies at once", "Copies", "4"],
  ["reorder", "Reorder: the next events arrive last first", "Events", "2"],
  ["split_body", "Split body: it arrives in two writes", "Attempts", "1"],
  ["style", "Body style: the JSON is spelled another way", "compact, spaced, pretty, escaped, raw, sorted or reversed", "pretty"],
  ["extra_fields", "Extra fields in later events", "true or false", "true"],
  ["clock_skew", "Clock skew: requests are signed early or late", "An offset", "-60s"],
  ["forge", "Forgery: send a forged request now"],
];

async function faultDialog() {
  const destinations = ui.state.destinations;
  if (!destinations.length) throw new Error("There is no destination yet to give a fault to.");
  const value = h("input", { id: "fault-value" }), valueLabel = document.createTextNode(""), valueField = h("label", {}, valueLabel, value);
  const shows = h("select", { id: "fault-with" }, ["refused", "timeout", "500", "503", "429", "400", "401", "301"].map((answer) => option(answer)));
  const forgery = h("select", { id: "fault-forgery" }), showsField = field("What the provider sees", shows), forgeryField = field("What is wrong with it", forgery);
  const adapt = async () => {
    const [key, , meaning, first] = faultKinds[kind.selectedIndex];
    [valueLabel.data, value.value] = [meaning ?? "", first ?? ""];
    [valueField.hidden, showsField.hidden, forgeryField.hidden] = [key === "forge", key !== "outage", key !== "forge"];
    if (key === "forge") fill(forgery, (await call(`${destinations[to.value].provider}/catalog`)).forgeries.map((name) => option(name)));
  };
  const kind = h("select", { id: "fault-kind", onchange: attempt(adapt) }, faultKinds.map(([key, label]) => option(key, label)));
  const to = h("select", { id: "fault-to", onchange: attempt(adapt) }, destinations.map((d, i) => option(i, `${providerName(d.provider)}: ${d.name}`)));
  to.value = destinations.findLastIndex((d) => d.provider === (ui.event ?? d).provider && !d.stand_in);
  to.selectedIndex = Math.max(0, to.selectedIndex);
  await adapt();
  openDialog("Inject a fault", [field("Destination", to), field("Fault", kind), valueField, showsField, forgeryField], "Inject", () => {
    const { provider, name, fund_id } = destinations[to.value];
    if (kind.value === "forge") return runStep(provider, { forge: { kind: forgery.value, to: name, fund_id } }, "The forgery was sent.");
    const fault = { to: name, [kind.value]: value.value.trim(), with: kind.value === "outage" ? shows.value : undefined };
    return runStep(provider, { fault }, "The fault is set. Emit an event to see it.");
  });
}

// The clock is shared, so either provider's steps can move it.
const advance = (by) => runStep(ui.event?.provider ?? "iorq", { advance: by }, by === "idle" ? "No retry is pending now." : "The clock has moved.");

async function toNextRetry() {
  const { now, next_due: due } = await source.state();
  if (!due) throw new Error("No retry is pending.");
  await advance(`${Math.max(0, between(now, due)) + (/\.\d{4}/.test(now + due) ? 1 : 0)}ms`); // dates here lose their microseconds
}

function advanceDialog() {
  const by = h("input", { id: "advance-by", value: "1h", onfocus: (e) => e.target.select() });
  const preset = (value, label = value) => button(label, ({ target }) => {
    by.value = value;
    target.form.requestSubmit();
  });
  openDialog("Advance the clock", [
    field("By a duration such as 90s, 3h or 2d, or until idle", by),
    h("p", { class: "row" }, ["10s", "5m", "1h", "1d", "3d"].map((value) => preset(value)), preset("idle", "Until no retry is pending")),
  ], "Advance", () => advance(by.value.trim()));
}

async function saveDialog() {
  let text = "";
  const preview = h("pre", { id: "scenario", tabindex: 0 });
  const load = async () => {
    text = "";
    preview.textContent = await call(`${provider.value}/scenario`).then((answer) => (text = answer), (error) => error.message);
  };
  const provider = providerChoice(load);
  await load();
  openDialog("Save as scenario", [
    field("Provider", provider), h("p", { class: "soft small" }, "What was done since the start or the last reset, with no secrets in it. hooksim run repeats it."), preview,
  ], "Download", () => {
    if (!text) throw new Error("There is nothing to save for this provider.");
    h("a", { href: URL.createObjectURL(new Blob([text], { type: "application/yaml" })), download: `${provider.value}-scenario.yaml` }).click();
  });
}

function resetDialog() {
  openDialog("Reset", h("p", {}, "This drops every event, fault and registered webhook, in the state file too, and goes back to the configuration."), "Reset", async () => {
    await post("reset");
    ui.pages = [];
    await refresh();
  });
}
