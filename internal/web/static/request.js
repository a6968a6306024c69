// One request in full, two side by side, and a fact's three forms.

const longest = 200000; // characters of one text that are drawn; copying takes it all
const clipped = (text) => (text.length > longest ? `${text.slice(0, longest)}\n… and ${text.length - longest} more characters` : text);
const block = (text, id) => h("pre", { id, tabindex: 0, "data-key": id }, clipped(text));
const heading = (title, ...controls) => h("div", { class: "row spread heading" }, h("h3", {}, title), h("div", { class: "row" }, controls));
const headerLines = (headers) => Object.entries(headers).map(([name, value]) => `${name}: ${value}`).join("\n");
const byteCount = (text) => count(new Blob([text]).size, "byte");
const titleOf = (d) => `${d.to}, ${requestName(d)}${d.kind === "attempt" ? ` of ${d.of}` : ""}`;

function responseText({ response, failure }) {
  if (!response) return `No answer: ${failure}`;
  return [`Status ${response.status}`, headerLines(response.headers), "", response.body, response.truncated ? "… (the rest was not read)" : null]
    .filter((part, i) => part || i === 2).join("\n").trimEnd();
}

function requestView(d) {
  const flip = () => {
    ui.exact = !ui.exact;
    drawDetail();
  };
  const story = [d.why, d.fault && `injected: ${d.fault}`, d.failure, d.next].filter(Boolean).join("; ");
  return h("div", { id: "request" },
    story && h("p", { id: "story" }, story[0].toUpperCase() + story.slice(1) + "."),
    heading(`Request: ${titleOf(d)}`, d.curl && copyButton("Copy as curl", d.curl)),
    block(`POST ${d.request.url}\n${headerLines(d.request.headers)}`, "headers"),
    heading(`Body, ${byteCount(d.request.body)}`, button(ui.exact ? "Show indented" : "Show exact bytes", flip, { class: "small", "data-key": "exact" }), copyButton("Copy body", d.request.body)),
    block(ui.exact ? d.request.body : indented(d.request.body), "body"),
    d.jwt_claims && [heading("SIGNATURE, decoded"), block(`${d.jwt_header}\n${indented(d.jwt_claims)}`, "signed")],
    d.signed_content && [heading("Signed content: id.timestamp.body"), block(d.signed_content, "signed")],
    heading(d.response && d.reached && d.fault !== "scripted" ? `Response, after ${d.latency_ms} ms` : "Response"),
    block(responseText(d), "response"));
}

function compareView(a, b) {
  const pair = (title, textOf) => {
    const [left, right] = [a, b].map((d) => clipped(textOf(d)));
    return left + right && [heading(`${title}: ${textOf(a) === textOf(b) ? "the same" : "changed"}`), h("div", { class: "columns" }, marked(left, right), marked(right, left))];
  };
  return h("div", { id: "compare" },
    h("div", { class: "columns" }, [a, b].map((d) => h("p", {}, h("b", {}, titleOf(d)), h("span", { class: "soft" }, ` at ${dateTime(d.at)}`)))),
    pair("Headers", (d) => headerLines(d.request.headers)),
    pair("SIGNATURE claims", (d) => indented(d.jwt_claims ?? "")),
    pair("Body", (d) => indented(d.request.body)),
    pair("Response", responseText));
}

function formsView(forms) {
  const native = indented(clipped(forms.native ?? ""));
  return h("div", { id: "forms" },
    h("p", { class: "soft" }, "One fact under each contract. What differs from native v2 is marked."),
    h("div", { class: "columns" }, [["native", "Native v2 (sandbox)"], ["remounted", "Remounted v2 (production)"], ["v1", "v1"]].map(([form, title]) =>
      forms[form] && h("div", {}, heading(title), marked(indented(clipped(forms[form])), native)))));
}
