// The table of trials. Only one page of it is ever in the document.

const PAGE_ROWS = 25;

// A column has a name, a text to show and a number to sort by. Some have the `texts` and `codes`.
function trialColumns(run) {
  const coded = (column, kind) => ({ ...column, kind, text: (row) => textAt(column, row), key: (row) => column.codes[row] });
  const duration = (name, key) => ({ name, key, text: (row) => (key(row) < Infinity ? formatTime(key(row)) : "") });
  return [
    { name: "trial", key: (row) => row + 1, text: (row) => formatCount(row + 1) },
    duration("time", (row) => (run.works(row) ? run.time[row] : Infinity)),
    coded(run.status, "text"),
    ...run.varied.map((parameter) => coded(parameter)),
    duration("compile", (row) => run.compile[row]),
    ...run.measurements.map(({ name, numbers }) =>
      ({ name, key: (row) => numbers[row] ?? Infinity, text: (row) => String(numbers[row] ?? "") })),
    ...[run.failedShape, run.reason].filter(({ texts }) => texts.some(Boolean)).map((column) => coded(column, "text")),
  ];
}

const COMPARISONS = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

// A test of rows for NAME<VALUE and the like, or for a word in any text. Throws if it has none.
function parseTerm(term, columns) {
  const byText = ({ texts, codes }, accepts) => {
    const accepted = texts.map(accepts);
    return (row) => accepted[codes[row]];
  };
  const [, name, operator, value] = term.match(/^(.+?)(<=|>=|!=|=|<|>)=?(.*)$/) ?? [];
  if (name === undefined) {
    const tests = columns.filter(({ texts }) => texts).map((column) => byText(column, (text) => text.toLowerCase().includes(term.toLowerCase())));
    return (row) => tests.some((test) => test(row));
  }
  const column = columns.find((each) => each.name === name) ?? columns.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (!column) throw new Error(`No column is named ${name}`);
  const holds = COMPARISONS[operator];
  if (column.texts) return byText(column, (text) => holds(compareTexts(text, value)));
  if (isNaN(value)) throw new Error(`${value} is not a number; times are in ms`);
  return (row) => column.key(row) < Infinity && holds(column.key(row) - value);
}

function trialsCard(run) {
  const columns = trialColumns(run);
  const body = html("tbody", {});
  const position = html("span", { role: "status" });
  let sorted = run.rows;
  let shown = sorted;
  let first = 0;

  function turnTo(start) {
    first = start;
    const page = shown.slice(first, first + PAGE_ROWS);
    body.replaceChildren(...page.map((row) =>
      html("tr", { class: run.works(row) ? (row === run.winner?.row ? "winner" : undefined) : "failure" },
        columns.map(({ text, kind }) => html("td", { class: kind, title: text(row) }, text(row))))));
    position.textContent = page.length ? `${formatCount(first + 1)} to ${formatCount(first + page.length)} of ${formatCount(shown.length)}` : "No trial matches";
    previous.disabled = first === 0;
    next.disabled = first + PAGE_ROWS >= shown.length;
  }

  function applyFilter() {
    try {
      const terms = filter.value.replace(/\s*([<>!=]+)\s*/g, "$1").split(/\s+/).filter(Boolean);
      const tests = terms.map((term) => parseTerm(term, columns));
      shown = sorted.filter((row) => tests.every((test) => test(row)));
      turnTo(0);
    } catch (error) {
      shown = [];
      turnTo(0);
      position.textContent = error.message;
    }
  }

  function sortBy(at) {
    const sign = headings[at].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const each of headings) each.removeAttribute("aria-sort");
    headings[at].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    // A failure has no time, and stays last in either direction.
    const keys = new Float64Array(run.rows.map(columns[at].key)).map((key) => (key < Infinity ? sign * key : Number.MAX_VALUE));
    sorted = [...sorted].sort((a, b) => keys[a] - keys[b]);
    applyFilter();
  }

  const example = run.varied.length ? `${run.varied[0].name}=${run.varied[0].texts[0]} ` : "";
  const filter = html("input", { type: "search", "aria-label": "Filter", placeholder: `Filter, such as ${example}time<2.5 status!=ok`, oninput: applyFilter });
  const previous = html("button", { onclick: () => turnTo(first - PAGE_ROWS) }, "Previous");
  const next = html("button", { onclick: () => turnTo(first + PAGE_ROWS) }, "Next");
  const headings = columns.map(({ name, kind }, at) => heading(html("button", { onclick: () => sortBy(at) }, name), kind));
  sortBy(1);
  return card("trials", "Trials", "As the search timed them, so a finalist's time can differ from the one above. A heading sorts.",
    html("div", { class: "controls" }, filter, position, previous, next), scrollingTable(headings, body));
}
