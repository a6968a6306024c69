// JSON as text. JSON.parse would respell 10.50 and round long integers.

const tokensOf = (text) => text.match(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+/g) ?? [];
const opens = (token) => token === "{" || token === "[";
const closes = (token) => token === "}" || token === "]";

function isJSON(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

// indented lays JSON out over lines, and changes nothing else. Other text is left as it is.
function indented(text) {
  if (!isJSON(text)) return text;
  let depth = 0;
  const newline = () => "\n" + "  ".repeat(depth);
  return tokensOf(text).map((token, i, tokens) => {
    if (opens(token) && !closes(tokens[i + 1])) return depth++, token + newline();
    if (closes(token) && !opens(tokens[i - 1])) return depth--, newline() + token;
    return token === "," ? token + newline() : token === ":" ? ": " : token;
  }).join("");
}

// members returns the text of each member of a JSON object, by key.
function members(text) {
  const found = new Map();
  let depth = 0, member = [];
  for (const token of tokensOf(text).slice(1)) {
    if (depth === 0 && (token === "," || token === "}")) {
      if (member.length) found.set(JSON.parse(member[0]), member.slice(2).join(""));
      member = [];
    } else {
      depth += opens(token) - closes(token);
      member.push(token);
    }
  }
  return found;
}

// marked shows text with the lines that another text lacks highlighted.
function marked(text, other) {
  const bare = (line) => line.trim().replace(/,$/, "");
  const known = new Set(other.split("\n").map(bare));
  return h("pre", { tabindex: 0 }, text.split("\n").map((line) => h("span", { class: "line" }, known.has(bare(line)) ? line : h("mark", {}, line))));
}
