// Building the page. Text only ever becomes text nodes and attribute values, never markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(3)) if (child !== undefined) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const card = (id, title, explanation, ...body) =>
  html("section", { id }, html("h2", {}, title), html("p", {}, explanation), body);
const sideBySide = (...cards) => html("div", { class: "row" }, cards);
const heading = (text, kind) => html("th", { class: kind, scope: "col" }, text);
const cell = (text, kind) => html("td", { class: kind }, text);
const scrollingTable = (headings, body, kind) =>
  html("div", { class: "scroll" }, html("table", { class: kind }, html("thead", {}, html("tr", {}, headings)), body));

// `items` have a label, a value and its text.
function barList(items) {
  const most = items.reduce((value, item) => Math.max(value, item.value), 1e-300);
  return html("div", { class: "bars" }, items.map(({ label, value, text, kind = "data" }) => [
    html("span", {}, label),
    html("div", { class: `bar ${kind}`, style: `width: ${(100 * value) / most}%` }),
    html("span", {}, text),
  ]));
}

function formatTime(ms, digits = 4) {
  const units = [[7.2e6, 3.6e6, "h"], [1.2e5, 6e4, "min"], [1e3, 1e3, "s"], [1, 1, "ms"]];
  const [, size, unit] = units.find(([from]) => ms >= from) ?? [0, 1e-3, "µs"];
  const decimals = digits - 1 - Math.floor(Math.log10(ms / size));
  return ms > 0 ? `${(ms / size).toFixed(Math.min(Math.max(decimals, 0), 6))} ${unit}` : "0";
}

const formatTick = (ms) => formatTime(ms).replace(/[\d.]+/, Number);

const formatCount = (count) => count.toLocaleString("en");
const formatPercent = (fraction, digits = 0) => `${(100 * fraction).toFixed(digits)}%`;
const formatRatio = (ratio) => `${ratio.toFixed(ratio < 9.995 ? 2 : ratio < 99.95 ? 1 : 0)}×`;
const formatMargin = ({ time, margin }) => (margin > 0 ? `± ${formatPercent(margin / time, 2)}` : "");
const spaced = (word) => word.replaceAll("_", " ");
