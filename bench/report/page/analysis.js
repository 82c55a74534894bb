// What the trials say. A run is columns of equal length, and a row is a position in them.

const textAt = (column, row) => column.texts[column.codes[row]];
const sumOver = (rows, numberOf) => rows.reduce((sum, row) => sum + numberOf(row), 0);
const configText = (run, row) =>
  run.parameters.map((parameter) => `${parameter.name}=${textAt(parameter, row)}`).join(" ");

// Numbers by size, then other texts.
function compareTexts(a, b) {
  const [x, y] = [Number(a), Number(b)];
  return isNaN(x) - isNaN(y) || x - y || (a < b ? -1 : Number(a > b));
}

// After this, codes compare as their texts do.
function sortTexts(column) {
  const order = [...column.texts.keys()].sort((a, b) => compareTexts(column.texts[a], column.texts[b]));
  const ranks = new Uint32Array(order.length);
  order.forEach((code, rank) => (ranks[code] = rank));
  column.texts = order.map((code) => column.texts[code]);
  column.codes = new Uint32Array(column.codes).map((code) => ranks[code]);
}

function prepare(run) {
  const field = (name) => run.fields.find((column) => column.name === name);
  [run.status, run.reason, run.failedShape] = ["status", "reason", "failed_shape"].map(field);
  [run.time, run.margin, run.compile, run.measure, run.elapsed] =
    ["time_ms", "margin_ms", "compile_ms", "measure_ms", "elapsed_s"].map((name) => field(name).numbers);
  for (const column of [...run.parameters, run.status, run.reason, run.failedShape]) sortTexts(column);
  run.rows = [...run.time.keys()];
  run.works = (row) => textAt(run.status, row) === "ok";
  run.failed = run.rows.filter((row) => !run.works(row));
  run.byTime = run.rows.filter((row) => run.works(row) && run.time[row] > 0);
  run.byTime.sort((a, b) => run.time[a] - run.time[b]);
  run.varied = run.parameters.filter((parameter) => parameter.texts.length > 1);
  run.wall = run.elapsed.reduce((a, b) => Math.max(a, b), run.finals?.elapsed ?? 0);

  const timing = (row) => ({ row, time: run.time[row], margin: run.margin[row] });
  run.finalists = run.finals?.ranking ?? run.byTime.slice(0, 5).map(timing);
  run.winner = run.finalists[0];
  const defaultRow = run.finals?.defaultRow ?? -1;
  run.default = run.finalists.find(({ row }) => row === defaultRow);
  run.failedDefault = defaultRow >= 0 && !run.works(defaultRow) ? defaultRow : undefined;
  // Without a default, the measure of a gain is a typical configuration.
  run.baseline = run.default ?? timing(run.byTime[run.byTime.length >> 1]);
  run.baselineName = run.default ? "default" : "median";
  return run;
}

// Fits log(time) as a sum of one term for each parameter. A guided search tries good values
// together, so plain means by value would credit a parameter with its companions' gains.
function fitEffects(run) {
  const rows = new Uint32Array(run.byTime).sort();
  const residuals = new Float64Array(rows).map((row) => Math.log(run.time[row]));
  const mean = residuals.reduce((a, b) => a + b, 0) / rows.length;
  residuals.forEach((value, index) => (residuals[index] = value - mean));
  const squares = () => residuals.reduce((sum, value) => sum + value * value, 0);
  const total = squares();

  const effects = run.varied.map((parameter) => {
    const codes = rows.map((row) => parameter.codes[row]);
    const counts = new Float64Array(parameter.texts.length);
    for (const code of codes) counts[code] += 1;
    return { parameter, codes, counts, terms: new Float64Array(counts.length) };
  });
  for (let sweep = 0, moved = 1; sweep < 50 && moved > 1e-3; ++sweep) {
    moved = effects.reduce((most, effect) => Math.max(most, refit(effect, residuals)), 0);
  }

  for (const effect of effects) {
    const weigh = (of) => effect.counts.reduce((sum, count, code) => sum + count * of(effect.terms[code]), 0);
    const centre = weigh((term) => term) / rows.length;
    effect.variance = weigh((term) => (term - centre) ** 2);
  }
  const explained = total > 1e-12 ? Math.max(0, 1 - squares() / total) : 0;
  const variance = sumOver(effects, (effect) => effect.variance);
  for (const effect of effects) effect.share = variance > 0 ? (explained * effect.variance) / variance : 0;
  return { effects: effects.sort((a, b) => b.share - a.share), explained };
}

// Fits one parameter to what the others leave, and returns its largest change.
function refit({ codes, counts, terms }, residuals) {
  const steps = new Float64Array(terms.length);
  for (let index = 0; index < codes.length; ++index) steps[codes[index]] += residuals[index];
  let moved = 0;
  for (let code = 0; code < terms.length; ++code) {
    // One imaginary trial of no effect keeps a rare value from explaining everything.
    steps[code] = (steps[code] - terms[code]) / (counts[code] + 1);
    terms[code] += steps[code];
    moved = Math.max(moved, Math.abs(steps[code]));
  }
  for (let index = 0; index < codes.length; ++index) residuals[index] -= steps[codes[index]];
  return moved;
}

// The row of `other` that has this row's configuration.
function sameConfigIn(other, run, row) {
  const names = ({ parameters }) => JSON.stringify(parameters.map(({ name }) => name));
  if (names(run) !== names(other)) return undefined;
  const wanted = run.parameters.map((parameter, at) => other.parameters[at].texts.indexOf(textAt(parameter, row)));
  return other.rows.find((each) => wanted.every((code, at) => other.parameters[at].codes[each] === code));
}
