// Scales, axes and the two charts of times.

function linearScale(high, from, to) {
  const scale = (value) => from + ((to - from) * value) / high;
  const power = 10 ** Math.floor(Math.log10(high / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => high / size <= 6);
  scale.ticks = Array.from({ length: Math.floor(high / step) + 1 }, (_, index) => Number((index * step).toPrecision(6)));
  return scale;
}

function logScale(lowest, highest, from, to) {
  const pad = Math.max(0.04 * Math.log(highest / lowest), 0.005);
  const [low, high] = [Math.log(lowest) - pad, Math.log(highest) + pad];
  const scale = (value) => from + ((to - from) * (Math.log(value) - low)) / (high - low);
  scale.invert = (position) => Math.exp(low + ((high - low) * (position - from)) / (to - from));
  const decades = (high - low) / Math.LN10;
  scale.ticks = [];
  if (decades < 0.8) {
    const span = Math.exp(high) - Math.exp(low);
    const step = linearScale(span, 0, 1).ticks[1];
    for (let index = 0; index < 8; ++index) scale.ticks.push((Math.ceil(Math.exp(low) / step) + index) * step);
  } else {
    for (let power = Math.floor(low / Math.LN10); power <= high / Math.LN10; power += Math.ceil(decades / 7)) {
      for (const factor of decades < 2.5 ? [1, 2, 5] : [1]) scale.ticks.push(factor * 10 ** power);
    }
  }
  scale.ticks = scale.ticks.filter((tick) => Math.log(tick) >= low && Math.log(tick) <= high);
  return scale;
}

const FRAME = { width: 560, height: 230, left: 54, right: 548, top: 14, bottom: 208 };

function chart(label, x, formatX, y, formatY, ...marks) {
  const { width, height, left, right, bottom } = FRAME;
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, formatY(tick)),
    ]),
    svg("line", { class: "grid", x1: left, x2: right, y1: bottom, y2: bottom }),
    x.ticks.map((tick) => svg("text", { x: x(tick), y: bottom + 16, "text-anchor": "middle" }, formatX(tick))),
    marks);
}

function timeScale(run, from, to) {
  const times = [run.time[run.byTime[0]], run.time[run.byTime.at(-1)], run.winner.time, run.baseline.time];
  return logScale(Math.min(...times), Math.max(...times), from, to);
}

const rule = (kind, path, text, x, y, anchor) => [
  svg("path", { class: `stroke dashed ${kind}`, d: path }),
  svg("text", { class: `fill label ${kind}`, x, y, "text-anchor": anchor }, text),
];

function progressCard(run) {
  const { left, right, top, bottom } = FRAME;
  const timed = run.wall > 0;
  const [seconds, unit] = run.wall > 7200 ? [3600, "h"] : run.wall > 300 ? [60, "min"] : [1, "s"];
  const moment = timed ? (row) => run.elapsed[row] / seconds : (row) => row + 1;
  const x = linearScale(timed ? run.wall / seconds : run.rows.length, left, right);
  const y = timeScale(run, bottom, top);
  // One dot for each pixel keeps the drawing small, however many trials there are.
  const dots = new Set();
  let steps = "";
  let best = Infinity;
  for (const row of [...run.byTime].sort((a, b) => moment(a) - moment(b))) {
    const [across, down] = [x(moment(row)), y(run.time[row])];
    dots.add(Math.round(across) * FRAME.width + Math.round(down));
    if (run.time[row] >= best) continue;
    best = run.time[row];
    steps += steps ? `H${across}V${down}` : `M${across} ${down}`;
  }
  const level = y(run.baseline.time);
  const title = timed ? "Best time against wall time" : "Best time against trials";
  return card("progress", title, "Each dot is a working trial, and the line is the best so far.",
    chart(title, x, (tick) => (timed ? `${tick} ${unit}` : formatCount(tick)), y, formatTick,
      svg("path", {
        class: "dots data",
        style: dots.size > 2000 ? "stroke-width: 2" : undefined,
        d: [...dots].map((dot) => `M${Math.floor(dot / FRAME.width)} ${dot % FRAME.width}h0`).join(""),
      }),
      rule("default", `M${left} ${level}H${right}`, run.baselineName, right, level - 5, "end"),
      svg("path", { class: "stroke winner", d: `${steps}H${right}` })));
}

function distributionCard(run) {
  const { left, right, top, bottom } = FRAME;
  const x = timeScale(run, left, right);
  const counts = new Array(run.byTime.length < 100 ? 20 : 48).fill(0);
  const width = (right - left) / counts.length;
  for (const row of run.byTime) counts[Math.floor((x(run.time[row]) - left) / width)] += 1;
  const y = linearScale(Math.max(5, 1.15 * Math.max(...counts)), bottom, top);
  const close = run.byTime.filter((row) => run.time[row] <= 1.05 * run.time[run.byTime[0]]).length;
  const marker = (kind, name, { time }, line) => {
    const onRight = x(time) > right - 60;
    return rule(kind, `M${x(time)} ${top}V${bottom}`, name, x(time) + (onRight ? -4 : 4), top + line, onRight ? "end" : "start");
  };
  return card("distribution", "Distribution of times",
    `Within 5% of the fastest: ${formatCount(close)} of ${formatCount(run.byTime.length)} working trials.`,
    chart("Trials by their time", x, formatTick, y, formatCount,
      counts.map((count, bin) =>
        svg("rect", { class: "fill data", x: left + bin * width, width: width - 1, y: y(count), height: bottom - y(count) },
          svg("title", {}, `${formatCount(count)} from ${formatTime(x.invert(left + bin * width), 3)}`))),
      marker("default", run.baselineName, run.baseline, 12),
      marker("winner", "winner", run.winner, 0)));
}
