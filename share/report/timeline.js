// Ranks against time.

const MOST_DRAWN_ARROWS = 400;
const COLOUR_WORDS = ["computation", "MPI", "waiting", "", "OpenMP", "I/O", "Waitline", "idle"];

class Timeline {
  /** @param {TimelineData} data */
  constructor(data) {
    this.data = data;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
    this.showsCritical = /** @type {HTMLInputElement} */ (byId("show-critical"));
    this.showsCritical.disabled = !data.hasCriticalPath;
    this.scenery = new Scenery(data, () => timePainters.forEach((paint) => paint()));
    this.rows = this.scenery.rows();
    this.rowHeight = 1;
    /** @type {Sketch[]} */
    this.sketches = [];
    this.listenToKeys();
    this.listenToPointer();
    this.listenToRanks();
    addTip(this.canvas, (x, y) => this.describe(x, y));
    watch(["time", "ranks"], () => this.scenery.follow(this.canvas.clientWidth - GUTTER));
    watch(["mark"], () => {
      if (state.mark) this.showsCritical.checked = true;
    });
    timePainters.push(() => this.draw());
  }

  listenToKeys() {
    const middle = () => (view.start + view.end) / 2;
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => this.zoom(0.5, middle()),
      "=": () => this.zoom(0.5, middle()),
      "-": () => this.zoom(2, middle()),
      0: () => setState({ time: "", mark: "" }),
      ArrowLeft: () => this.pan(view.start, -0.2),
      ArrowRight: () => this.pan(view.start, 0.2),
    };
    byId("zoom-in").addEventListener("click", actions["+"]);
    byId("zoom-out").addEventListener("click", actions["-"]);
    byId("zoom-all").addEventListener("click", actions[0]);
    this.showsCritical.addEventListener("change", () => this.draw());
    this.canvas.addEventListener("keydown", (event) => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    });
  }

  listenToPointer() {
    const { canvas } = this;
    const drag = { x: 0, start: 0, hasMoved: false };
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.3 : 1 / 1.3, timeAt(event.offsetX, canvas.clientWidth));
    });
    canvas.addEventListener("dblclick", (event) =>
      this.zoom(0.25, timeAt(event.offsetX, canvas.clientWidth)),
    );
    canvas.addEventListener("pointerdown", (event) => {
      Object.assign(drag, { x: event.clientX, start: view.start, hasMoved: false });
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      drag.hasMoved = drag.hasMoved || Math.abs(event.clientX - drag.x) > 3;
      if (drag.hasMoved)
        this.pan(drag.start, (drag.x - event.clientX) / (canvas.clientWidth - GUTTER));
    });
    canvas.addEventListener("click", (event) => {
      const found = drag.hasMoved ? null : this.segmentAt(event.offsetX, event.offsetY);
      if (found?.node) setState(callState(found.node), true);
    });
  }

  listenToRanks() {
    const input = /** @type {HTMLInputElement} */ (byId("ranks"));
    input.placeholder = this.scenery.first.data.rows.length < this.data.threads ? "some" : "all";
    input.addEventListener("input", () => input.setCustomValidity(""));
    input.addEventListener("change", () => {
      const ranks = input.value
        .trim()
        .replace(/\s*[-–]\s*/g, "-")
        .replace(/[\s,]+/g, ",")
        .replace(/,$/, "");
      input.setCustomValidity(rankTest(ranks) ? "" : "Give a list of ranks such as 0,8-15.");
      if (input.reportValidity()) setState({ ranks });
    });
    watch(["ranks"], () => (input.value = chosenRanks()));
  }

  /**
   * @param {number} start
   * @param {number} part of the window's length, to add to it
   */
  pan(start, part) {
    const length = view.end - view.start;
    setState({ time: windowText(start + part * length, length) }, true);
  }

  /**
   * @param {number} factor
   * @param {number} pivot the time that stays where it is
   */
  zoom(factor, pivot) {
    const length = Math.max((view.end - view.start) * factor, SHORTEST_VIEW);
    const start = pivot - ((pivot - view.start) * length) / (view.end - view.start);
    setState({ time: windowText(start, length) }, true);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {{row: RowData, start: number, end: number, node: number, code: number} | null}
   */
  segmentAt(x, y) {
    const row = this.rows[Math.floor((y - AXIS_HEIGHT) / this.rowHeight)];
    const time = Math.floor(timeAt(x, this.canvas.clientWidth));
    const layer = this.scenery.layers().find(({ from, until }) => from <= time && time < until);
    let found = null;
    if (row)
      layer?.scene.visit(row.id, time, time + 1, (start, end, node, code) => {
        found = { row, start, end, node, code };
      });
    return found;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {string}
   */
  describe(x, y) {
    const found = this.segmentAt(x, y);
    if (!found) return "";
    const { row, start, end, node, code } = found;
    const shares = new Float32Array(COLOURS.length);
    readShares(code, shares);
    const head = `${threadText(row.thread)}: ${spanText(start, end)}`;
    if (shares[IDLE] === 1) return `${head}\nOutside all recorded regions`;
    const place = `${placedPathOf(report.calls, node)}${fullNameLine(report.calls, node)}`;
    if (code >= 0)
      return `${head}${shares[CRITICAL] ? ", on the critical path" : ""}\n${code >> 4 ? `Waiting (${this.data.metricWords[code >> 4]}) in` : "In"} ${place}`;
    const parts = COLOUR_WORDS.flatMap((words, colour) =>
      words && shares[colour] ? [`${figure(shares[colour], "%")} ${words}`] : [],
    );
    return `${head}\nShort calls, pooled: ${parts.join(", ")}\nMuch of it in ${place}`;
  }

  /** @returns {string} */
  tellOfRows() {
    const { rows, threads } = this.scenery.whole.data;
    const [drawn, all] = [this.rows.length, this.data.threads].map((count) => figure(count, ""));
    if (chosenRanks() && !report.isLive && rows.length < this.data.threads)
      return `Of these ranks, this file has ${drawn} ${drawn === "1" ? "thread" : "threads"}. \`waitline view\` and \`waitline report --ranks\` draw any.`;
    if (!this.rows.length) return "None of these ranks was recorded.";
    if (chosenRanks() || threads < this.data.threads)
      return rows.length < threads ? `Only the first ${drawn} of their threads are drawn.` : "";
    return rows.length < threads
      ? `${drawn} of ${all} threads are drawn: those in the findings, the busiest, the idlest and their neighbours. ${report.isLive ? "Choose any others above." : "`waitline view` and `waitline report --ranks` draw any others."}`
      : "";
  }

  /**
   * @param {number} arrows that are known in the window
   * @param {boolean} hasAllArrows
   */
  explain(arrows, hasAllArrows) {
    const resolution = Math.max(0, ...this.sketches.map((sketch) => sketch.resolution));
    const canZoom = report.isLive || hasAllArrows;
    byId("window").textContent = spanText(view.start, view.end);
    Object.assign(this.canvas.dataset, {
      start: view.start,
      end: view.end,
      resolution,
      rows: this.rows.map((row) => row.thread.join(".")).join(),
      arrows: arrows > MOST_DRAWN_ARROWS ? 0 : arrows,
    });
    const lacks = [
      ...(resolution ? [`calls shorter than ${figure(resolution / 1e9, "s")} are pooled`] : []),
      ...(hasAllArrows ? [] : ["the messages are left out"]),
    ].join(" and ");
    byId("time-hint").textContent = [
      "Drag to pan. Double-click to zoom, or click and then use the wheel or + and −. A click chooses the call path.",
      report.hasEstimates
        ? "Between two calls, the functions are shares that the samples give; their order was not measured."
        : "",
      report.isLive && resolution ? "Zoom in to see the pooled calls." : "",
      lacks && !report.isLive
        ? `In this file ${lacks}, but for the spans that are marked below the axis. \`waitline view\` shows all, as does \`waitline report --from ${view.start / 1e9} --to ${view.end / 1e9}\` for a short window.`
        : "",
      canZoom && (arrows > MOST_DRAWN_ARROWS || !hasAllArrows)
        ? "Zoom in to see the messages."
        : "",
      this.tellOfRows(),
    ].join(" ");
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   */
  drawMarks(pen, width) {
    /** @type {(...fromUntilTopAndHeight: number[]) => [number, number, number, number]} */
    const box = (from, until, top, height) => {
      const [left, right] = [from, until].map((time) =>
        Math.max(0, Math.min(xOf(time, width), width + 9)),
      );
      return [left, top, Math.max(right - left, 3), height];
    };
    pen.fillStyle = pen.strokeStyle = colourOf("link");
    for (const { data } of report.isLive ? [] : this.scenery.details)
      if (!data.resolution) pen.fillRect(...box(data.from, data.until, AXIS_HEIGHT - 5, 3));
    const [from, until, rank, thread] = numbersIn(state.mark);
    const row = this.rows.findIndex((each) => each.thread[0] === rank && each.thread[1] === thread);
    const [first, count] = row < 0 ? [0, this.rows.length] : [row, 1];
    pen.strokeStyle = colourOf("mark");
    pen.lineWidth = 2;
    if (until > from)
      pen.strokeRect(
        ...box(from, until, AXIS_HEIGHT + first * this.rowHeight, count * this.rowHeight),
      );
  }

  draw() {
    const width = Math.max(this.canvas.clientWidth, GUTTER + 1);
    const rows = (this.rows = this.scenery.rows());
    const rowHeight = (this.rowHeight = Math.max(5, Math.min(34, Math.floor(520 / rows.length))));
    const layers = this.scenery.layers();
    this.sketches = rows.map((row) => sketchRow(layers, row.id, width));
    const pen = freshPen(this.canvas, AXIS_HEIGHT + rows.length * rowHeight + 6);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(
      paintRows(this.sketches, width, rowHeight, this.showsCritical.checked),
      0,
      AXIS_HEIGHT,
    );
    drawAxis(pen, width);
    const hasThreads = rows.some((row) => row.thread[1] > 0 && !row.thread[2]);
    const tops = new Map(rows.map((row, index) => [row.id, AXIS_HEIGHT + index * rowHeight]));
    const faint = colourOf("faint");
    let freeFrom = 0;
    rows.forEach(({ thread }, index) => {
      const top = AXIS_HEIGHT + index * rowHeight;
      if (rowHeight > 16) labelRow(pen, this.sketches[index], top, rowHeight - 4);
      pen.fillStyle = faint;
      if (index && thread[0] > rows[index - 1].thread[0] + 1)
        pen.fillRect(GUTTER - 8, top - 1, 8, 1);
      if (top < freeFrom) return;
      const label = thread[2] ?? `rank ${hasThreads ? thread.join(".") : thread[0]}`;
      pen.fillText(label, 0, top + rowHeight / 2, GUTTER - 4);
      freeFrom = top + 12;
    });
    pen.beginPath();
    pen.rect(GUTTER, 0, width, this.canvas.height);
    pen.clip();
    const { arrows, isWhole } = this.scenery.arrows(new Set(tops.keys()));
    if (arrows.length <= MOST_DRAWN_ARROWS)
      drawArrows(pen, arrows, width, (id) => (tops.get(id) ?? 0) + rowHeight / 2);
    this.drawMarks(pen, width);
    this.explain(arrows.length, isWhole);
  }
}

function showTime() {
  const { timeline } = report;
  if (timeline) {
    addStrips(new Timeline(timeline));
    showLongWaits(timeline);
  } else {
    const axis = /** @type {HTMLCanvasElement} */ (byId("timeline"));
    axis.removeAttribute("tabindex");
    timePainters.push(() => drawAxis(freshPen(axis, AXIS_HEIGHT), axis.clientWidth));
    byId("time-controls").replaceChildren(
      element("p", "absent", "A timeline of the ranks needs a trace, and this is a profile."),
    );
    addStrips(null);
  }
  const paint = () => timePainters.forEach((each) => each());
  watch(["time", "ranks", "mark"], paint);
  painters.push(paint);
}
