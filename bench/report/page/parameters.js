// Which parameters matter, and how.

const MOST_BANDS = 16;

// A parameter's values, with neighbours joined where there are too many to draw.
function bandsOf({ texts }) {
  const size = Math.ceil(texts.length / MOST_BANDS);
  const labels = texts.filter((_, code) => code % size === 0).map((text) => (size > 1 ? `${text}+` : text));
  return { labels, of: (code) => Math.floor(code / size) };
}

function importanceCard({ effects, explained }) {
  return card("importance", "Which parameters matter",
    "Each one's share of the variation in the working trials' times.",
    barList([
      ...effects.map(({ parameter, share }) => ({ label: parameter.name, value: share, text: formatPercent(share) })),
      { label: "Interactions and noise", value: 1 - explained, text: formatPercent(1 - explained), kind: "faint" },
    ]));
}

// For each band of values that has working trials, its time as a multiple of the best band's.
function slowdownsOf({ parameter, counts, terms }) {
  const bands = bandsOf(parameter);
  const totals = bands.labels.map((label, band) => ({ label, band, count: 0, sum: 0 }));
  counts.forEach((count, code) => {
    totals[bands.of(code)].count += count;
    totals[bands.of(code)].sum += count * terms[code];
  });
  const tried = totals.filter(({ count }) => count > 0);
  const best = Math.min(...tried.map(({ sum, count }) => sum / count));
  return tried.map((band) => ({ ...band, ratio: Math.exp(band.sum / band.count - best) }));
}

function effectChart(run, parameter, slowdowns, highest) {
  const [width, top, bottom] = [215, 14, 76];
  const step = width / slowdowns.length;
  const winnersBand = bandsOf(parameter).of(parameter.codes[run.winner.row]);
  const longest = Math.min(8, Math.max(...slowdowns.map(({ label }) => label.length)));
  const labelEvery = Math.ceil((7 * longest + 4) / step);
  const worst = Math.max(...slowdowns.map(({ ratio }) => ratio));
  return html("div", {}, html("h3", {}, parameter.name),
    svg("svg", { viewBox: `0 0 ${width} 94`, role: "img", "aria-label": `The effect of ${parameter.name}` },
      svg("line", { class: "grid", x1: 0, x2: width, y1: bottom, y2: bottom }),
      slowdowns.map(({ label, band, count, ratio }, index) => {
        const middle = (index + 0.5) * step;
        const height = 3 + ((bottom - top - 3) * Math.log(ratio)) / Math.log(highest);
        const thickness = Math.min(30, step - 2);
        const text = (y, words) =>
          svg("text", { x: Math.max(3.3 * words.length, Math.min(middle, width - 3.3 * words.length)), y, "text-anchor": "middle" }, words);
        return svg("g", {},
          svg("title", {}, `${parameter.name}=${label}: ${formatRatio(ratio)}, from ${formatCount(count)} trials`),
          svg("rect", { class: band === winnersBand ? "fill winner" : "fill data", x: middle - thickness / 2, width: thickness, y: bottom - height, height }),
          step > 40 || ratio === worst ? text(bottom - height - 3, formatRatio(ratio)) : undefined,
          index % labelEvery === 0 ? text(bottom + 13, label.length > 8 ? `${label.slice(0, 7)}…` : label) : undefined);
      })));
}

function effectsCard(run, { effects }) {
  const slowdowns = effects.map(slowdownsOf);
  const highest = slowdowns.flat().reduce((most, { ratio }) => Math.max(most, ratio), 1.1);
  return card("effects", "Each parameter's effect",
    "Time against the parameter's best value, with the other parameters' effects taken out. The winner's value is green.",
    html("div", { class: "effects" }, effects.map(({ parameter }, at) => effectChart(run, parameter, slowdowns[at], highest))));
}

function heatMap(run, down, across) {
  const [lines, columns] = [bandsOf(down), bandsOf(across)];
  const cellOf = (row) => lines.of(down.codes[row]) * MOST_BANDS + columns.of(across.codes[row]);
  const dense = columns.labels.length > 10;
  const fastest = new Map();
  for (const row of run.byTime) if (!fastest.has(cellOf(row))) fastest.set(cellOf(row), row);
  const failed = new Set(run.failed.map(cellOf));
  const ratioOf = (row) => run.time[row] / run.time[run.byTime[0]];
  const range = Math.log(Math.max(1.1, ...[...fastest.values()].map(ratioOf)));
  const draw = (place) => {
    const row = fastest.get(place);
    if (row === undefined) return failed.has(place) ? cell("failed", "failure") : cell("·", "faint");
    // The root spends most of the shades on the cells that come close.
    const lightness = 30 + 64 * Math.sqrt(Math.log(ratioOf(row)) / range);
    return html("td", {
      style: `background: hsl(213 62% ${lightness}%); color: ${lightness < 52 ? "#fff" : "#10151d"}`,
      title: `${formatTime(run.time[row])}: ${configText(run, row)}`,
    }, formatRatio(ratioOf(row)).slice(0, dense ? -1 : undefined));
  };
  return scrollingTable([heading(""), columns.labels.map((label) => heading(label))],
    html("tbody", {}, lines.labels.map((label, line) =>
      html("tr", { style: `height: ${Math.min(64, 220 / lines.labels.length)}px` }, html("th", { scope: "row" }, label), columns.labels.map((_, column) => draw(line * MOST_BANDS + column))))),
    dense ? "heat dense" : "heat");
}

function heatMapCard(run, { effects }) {
  const map = html("div", {});
  const redraw = () => map.replaceChildren(heatMap(run, ...choices.map((choice) => effects[choice.selectedIndex].parameter)));
  const choices = [0, 1].map((chosen) => html("select", { onchange: redraw },
    effects.map(({ parameter }, at) => html("option", { selected: at === chosen ? "" : undefined }, parameter.name))));
  redraw();
  return card("heat-map", "Two parameters together", "The best trial with each pair of values, against the best of all. A dot was not tried.",
    html("div", { class: "controls" }, html("label", {}, "Down ", choices[0]), html("label", {}, "Across ", choices[1])), map);
}

function parameterCards(run) {
  if (run.varied.length === 0 || run.byTime.length < 2) return [];
  const fit = fitEffects(run);
  return [sideBySide(importanceCard(fit), run.varied.length > 1 ? heatMapCard(run, fit) : undefined), effectsCard(run, fit)];
}
