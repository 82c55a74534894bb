// The winner, the failures and the cost of the search.

const ENDINGS = new Map(Object.entries({
  exhausted: "until nothing was left to try",
  max_trials: "until the limit on trials",
  max_time: "until the time was up",
  target: "until the target was met",
  converged: "until it converged",
}));

// A gain is shown only as far as the intervals support it.
function speedupText({ speedup, winner, baseline }) {
  if (speedup) return `${speedup.atLeast ? "≥ " : ""}${formatRatio(speedup.ratio)}`;
  return winner.row === baseline.row ? formatRatio(1) : "unproven";
}

function keyFigures(run) {
  const figure = (title, value, detail, kind) =>
    html("section", {}, html("h2", {}, title), html("strong", { class: kind }, value), html("p", {}, detail));
  const { winner, baseline } = run;
  const figures = [];
  if (winner) {
    const defaultWon = winner === run.default;
    figures.push(
      figure("Winner", formatTime(winner.time), winner.margin > 0 ? `${formatMargin(winner)} at 95% confidence` : "with no interval", "winner"),
      figure(`Speed-up over the ${run.baselineName}`, speedupText(run),
        defaultWon ? "nothing beat the default" : `which takes ${formatTime(baseline.time)} ${formatMargin(baseline)}`));
  } else {
    figures.push(figure("Winner", "None", "no configuration worked", "failure"));
  }
  figures.push(figure("Trials", formatCount(run.rows.length), `${run.failed.length ? formatCount(run.failed.length) : "none"} failed`));
  if (run.wall > 0) figures.push(figure("Search", formatTime(1000 * run.wall, 3), ENDINGS.get(run.finals?.stopReason) ?? "of wall time"));
  return html("div", { id: "figures", class: "row figures" }, figures);
}

function finalistsCard(run) {
  const { winner, finals } = run;
  const roles = (finalist, place) => {
    const names = [];
    if (place === 0) names.push("winner");
    else if (place <= (finals?.ties ?? 0)) names.push("tie");
    if (finalist === run.default) names.push("default");
    return names;
  };
  const lines = run.finalists.map((finalist, place) => {
    const names = roles(finalist, place);
    return html("tr", {},
      cell(names.join(", ") || "next", `text ${names[0] ?? "faint"}`),
      cell(formatTime(finalist.time)),
      cell(formatMargin(finalist), "faint"),
      run.varied.map((parameter) =>
        cell(textAt(parameter, finalist.row), parameter.codes[finalist.row] === parameter.codes[winner.row] ? undefined : "differs")));
  });
  const remarks = [finals
    ? "Timed again side by side. A tie cannot be told from the winner."
    : "The fastest trials as recorded. They were not timed again side by side, so luck may order them."];
  remarks.push("Shaded values differ from the winner's.");
  const fastest = run.byTime[0];
  if (finals && run.elapsed[fastest] > finals.elapsed * 1.00001 && run.time[fastest] < winner.time) {
    remarks.push(`Trial ${fastest + 1} came later and took ${formatTime(run.time[fastest])}; tune again to settle it.`);
  }
  if (run.failedDefault !== undefined) remarks.push(`The default failed: ${spaced(textAt(run.status, run.failedDefault))}.`);
  const fixed = run.parameters.filter((parameter) => parameter.texts.length === 1);
  if (fixed.length) remarks.push(`In every trial: ${configText({ parameters: fixed }, 0)}.`);
  return card("finalists", "Finalists", remarks.join(" "), scrollingTable(
    [heading(""), heading("time"), heading("95% interval"), run.varied.map(({ name }) => heading(name))],
    html("tbody", {}, lines)));
}

// Lists of rows that share a key, the longest first.
function groupRows(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

function failuresCard(run) {
  const MOST_MESSAGES = 5;
  // Messages that differ only in their numbers have one cause.
  const causes = run.reason.texts.map((text) => text.replace(/\d+/g, "0"));
  const kinds = groupRows(run.failed, (row) => run.status.codes[row]).map((rows, place) => {
    const messages = groupRows(rows, (row) => causes[run.reason.codes[row]]);
    return html("details", { open: place < 2 ? "" : undefined },
      html("summary", {}, html("b", { class: "failure" }, spaced(textAt(run.status, rows[0]))), ` ${formatCount(rows.length)}`),
      run.patterns.filter(({ status }) => status === textAt(run.status, rows[0])).map(({ text }) => html("p", { class: "pattern" }, text)),
      messages.slice(0, MOST_MESSAGES).map(([row, ...others]) => [
        html("pre", {}, textAt(run.reason, row) || "No message was recorded."),
        html("p", {}, configText({ parameters: run.varied }, row), others.length ? `, and ${formatCount(others.length)} like it` : ""),
      ]),
      messages.length > MOST_MESSAGES ? html("p", {}, "The table of trials has the other messages.") : undefined);
  });
  return card("failures", "Failures", kinds.length ? "By kind, with the most common messages." : "No trial failed.", kinds);
}

function costCard(run) {
  const parts = [
    { label: "Compiling", value: sumOver(run.byTime, (row) => run.compile[row]) },
    { label: "Checking and timing", value: sumOver(run.byTime, (row) => run.measure[row]) },
    { label: "Trials that failed", value: sumOver(run.failed, (row) => run.compile[row] + run.measure[row]), kind: "failure" },
  ];
  const work = sumOver(parts, (part) => part.value);
  if (work === 0) return card("cost", "Where the time went", "The recording does not say.");
  const wall = 1000 * run.wall;
  if (wall > work) parts.push({ label: "All else", value: wall - work });
  if (wall > 0) parts.push({ label: "Wall time", value: wall, kind: "faint" });
  return card("cost", "Where the time went",
    wall > 0 && work > wall ? "Summed over the trials. They overlap, so the parts exceed the wall time." : "Summed over the trials.",
    barList(parts.map((part) => ({ ...part, text: formatTime(part.value, 3) }))));
}
