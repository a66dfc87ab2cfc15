// Charts below the timeline, on its axis: a line for the mean, and a band from least to most.

const STRIP_HEIGHT = 48;
const LEAST_IDLE_SHARE = 0.02;

/** @typedef {{from: number, bin: number, bands: Band[]}} Series */

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Series} series
 * @param {number} width
 * @param {number} most
 */
function drawBands(pen, { from, bin, bands }, width, most) {
  const yOf = (/** @type {number} */ value) => 1 + (STRIP_HEIGHT - 2) * (1 - value / most);
  pen.lineWidth = 1.5;
  pen.beginPath();
  pen.globalAlpha = 0.25;
  bands.forEach((band, index) => {
    if (!band) return;
    const [left, right] = [index, index + 1].map((edge) =>
      Math.round(Math.max(0, Math.min(xOf(from + edge * bin, width), width + 2))),
    );
    pen.fillRect(left, yOf(band[2]), right - left, yOf(band[0]) - yOf(band[2]));
    if (bands[index - 1]) pen.lineTo(left, yOf(band[1]));
    else pen.moveTo(left, yOf(band[1]));
    pen.lineTo(right, yOf(band[1]));
  });
  pen.globalAlpha = 1;
  pen.stroke();
}

/**
 * @param {string} title
 * @param {string} unit
 * @param {string} colour
 * @param {Series} whole
 * @param {() => Series | null} [finer] gives one of the window, if it can
 */
function addStrip(title, unit, colour, whole, finer) {
  const largest = Math.max(...whole.bands.map((band) => band?.[2] ?? 0));
  if (largest <= (unit === "%" ? 0.05 : 0)) return;
  const most = unit === "%" ? 1 : largest;
  const canvas = document.createElement("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", title);
  byId("strips").append(element("h3", "", title), canvas);
  let series = whole;
  timePainters.push(() => {
    series = finer?.() ?? whole;
    const width = canvas.clientWidth;
    const pen = freshPen(canvas, STRIP_HEIGHT);
    pen.fillStyle = colourOf("faint");
    pen.fillText(figure(most, unit), 0, 7);
    pen.fillText(figure(0, unit), 0, STRIP_HEIGHT - 6);
    pen.fillStyle = colourOf("line");
    pen.fillRect(GUTTER, STRIP_HEIGHT - 1, width, 1);
    pen.rect(GUTTER, 0, width, STRIP_HEIGHT);
    pen.clip();
    pen.fillStyle = pen.strokeStyle = colourOf(colour);
    drawBands(pen, series, width, most);
  });
  addTip(canvas, (x) => {
    const bin = Math.floor((timeAt(x, canvas.clientWidth) - series.from) / series.bin);
    const band = x < GUTTER ? null : series.bands[bin];
    if (!band) return "";
    const [least, mean, greatest] = band.map((value) => figure(value, unit));
    const over = `over ${figure(series.bin / 1e9, "s")}`;
    return report.ranks === 1
      ? `${mean} ${over}`
      : `Mean ${mean} ${over}; the ${unit === "W" ? "nodes" : "ranks"} have from ${least} to ${greatest}`;
  });
}

/**
 * @param {Timeline} timeline
 * @param {string[]} colours
 * @returns {Series | null} their share at each pixel, if the timeline draws all threads
 */
function seriesOfRows(timeline, colours) {
  const { rows, sketches } = timeline;
  if (view.isWhole() || rows.length < timeline.data.threads) return null;
  const wanted = colours.map((name) => COLOURS.indexOf(name));
  const pixels = sketches[0].shares.length / COLOURS.length - GUTTER;
  const bands = Array.from({ length: pixels }, (_, pixel) => {
    /** @type {Band} */
    const band = [1, 0, 0];
    for (let first = 0, end = 0; first < rows.length; first = end) {
      let sum = 0;
      for (; rows[end]?.thread[0] === rows[first].thread[0]; end++)
        for (const colour of wanted)
          sum += sketches[end].shares[(GUTTER + pixel) * COLOURS.length + colour];
      band[0] = Math.min(band[0], sum / (end - first));
      band[1] += sum / rows.length;
      band[2] = Math.max(band[2], sum / (end - first));
    }
    return band;
  });
  return { from: view.start, bin: (view.end - view.start) / pixels, bands };
}

/** @param {Timeline | null} timeline */
function addStrips(timeline) {
  /** @type {[string, string, string[]][]} */
  const activities = [
    ["Computing", "compute", ["compute", "omp"]],
    ["In MPI, but for the waits that were seen", "mpi", ["mpi"]],
    ["Waiting", "waiting", ["waiting"]],
    ["In I/O", "io", ["io"]],
    ["In Waitline's own work, or waiting for it", "tool", ["tool"]],
    ["Idle, outside all recorded regions", "omp", ["idle"]],
  ];
  activities.forEach(([title, colour, colours], index) => {
    if (!timeline) return;
    const { activity, activityBin, threads } = timeline.data;
    const sum = activity[index].reduce((total, band) => total + (band?.[1] ?? 0), 0);
    if (colours[0] === "idle" && sum < LEAST_IDLE_SHARE * activity[index].length) return;
    addStrip(
      `${title}: share of ${threads > report.ranks ? "all threads'" : "the"} time`,
      "%",
      colour,
      { from: view.first, bin: activityBin, bands: activity[index] },
      () => seriesOfRows(timeline, colours),
    );
  });
  if (report.usage) {
    const { from, bin, memory, cores, io, counters, power } = report.usage;
    addStrip("Resident memory", "B", "tool", { from, bin, bands: memory });
    addStrip("CPU use", "cores", "compute", { from, bin, bands: cores });
    addStrip("File I/O", "B/s", "io", { from, bin, bands: io });
    addStrip("Power of a node, in the parts that were measured", "W", "mark", {
      from,
      bin,
      bands: power,
    });
    for (const [name, bands] of counters)
      addStrip(`Counter ${name}`, "/s", "link", { from, bin, bands });
  }
  const hint = element("p", "hint");
  const coarse = timeline && timeline.data.threads > timeline.rows.length ? timeline.data : null;
  hint.textContent = [
    report.ranks > 1
      ? "The charts are of all ranks: a line for the mean, and a band for the range."
      : "",
    coarse
      ? `At any zoom, their shares are means over ${figure(coarse.activityBin / 1e9, "s")}.`
      : "",
    report.usage?.memory.some(Boolean)
      ? "Memory, CPU use, I/O and counters are read about a hundred times in a run."
      : "",
    report.usage?.power.length ? "So is power, whose line and band are of the nodes." : "",
  ].join(" ");
  if (byId("strips").children.length) byId("strips").append(hint);
}
