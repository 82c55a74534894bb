// Lays out the page: the runs side by side, if there are several, and one of them in full.

function showRun(run) {
  document.title = `${run.problem} · hone report`;
  document.getElementById("run").replaceChildren(
    html("header", {}, html("h1", {}, run.problem, " ", html("small", {}, run.shape)), html("p", {}, run.device)),
    keyFigures(run),
    ...(run.byTime.length ? [finalistsCard(run), sideBySide(progressCard(run), distributionCard(run)), ...parameterCards(run)] : []),
    sideBySide(failuresCard(run), costCard(run)),
    trialsCard(run));
}

// What it costs `run` to use the winner of `source`.
function borrowedWinner(run, source) {
  const row = run.winner && source.winner && sameConfigIn(run, source, source.winner.row);
  if (row === undefined) return cell("·", "faint");
  if (!run.works(row)) return cell("fails", "failure");
  // Times from the finals compare only with each other.
  const finalist = run.finalists.find((each) => each.row === row);
  const ratio = finalist ? finalist.time / run.winner.time : run.time[row] / run.time[run.winner.row];
  return cell(formatRatio(ratio), run === source ? "faint" : undefined);
}

function showRuns(runs) {
  const choose = (chosen) => {
    lines.forEach((line, at) => line.classList.toggle("chosen", at === chosen));
    showRun(runs[chosen]);
  };
  const lines = runs.map((run, at) => html("tr", {},
    cell(html("button", { onclick: () => choose(at) }, `${at + 1}. ${run.problem}`), "text"),
    [run.shape, run.device].map((text) => html("td", { class: "text", title: text }, text)),
    cell(formatCount(run.rows.length)),
    cell(run.winner ? formatTime(run.winner.time) : "none", run.winner ? "winner" : "failure"),
    cell(run.default ? speedupText(run) : ""),
    runs.map((source) => borrowedWinner(run, source))));
  const names = [...new Set(runs.flatMap(({ varied }) => varied.map(({ name }) => name)))];
  const winners = runs.map((run, at) => html("tr", {}, cell(`${at + 1}. ${run.problem}`, "text"), names.map((name) => {
    const parameter = run.winner && run.parameters.find((each) => each.name === name);
    return cell(parameter ? textAt(parameter, run.winner.row) : "");
  })));
  document.getElementById("runs").append(
    card("comparison", "Runs side by side",
      "The last columns give each run's time with another run's winner, against its own. A dot was not tried there. Choose a run to see it below.",
      scrollingTable(
        [["run", "shape", "device"].map((name) => heading(name, "text")),
          ["trials", "winner", "speed-up", ...runs.map((_, at) => `with ${at + 1}`)].map((name) => heading(name))],
        html("tbody", {}, lines))),
    card("winners", "Their winners", "", scrollingTable([heading("run", "text"), names.map((name) => heading(name))], html("tbody", {}, winners))));
  choose(0);
}

const allRuns = JSON.parse(document.getElementById("data").textContent).map(prepare);
if (allRuns.length > 1) showRuns(allRuns);
else showRun(allRuns[0]);
