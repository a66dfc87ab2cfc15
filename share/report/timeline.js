// Ranks against time. Where a pixel holds several segments, it shows their shares, stacked.

const GUTTER = 78;
const AXIS_HEIGHT = 20;
const MOST_DRAWN_ARROWS = 400;
const POOLED = 128;
const KINDS = ["compute", "omp", "io", "tool", "mpi", "waiting"];

/** The part of the run that the timeline and the strips below it show, in nanoseconds. */
const view = { start: 0, end: 1, span: 1 };

/**
 * @param {number} time
 * @param {number} width of the canvas
 * @returns {number}
 */
function xOf(time, width) {
  return GUTTER + ((time - view.start) / (view.end - view.start)) * (width - GUTTER);
}

/**
 * @param {number} x
 * @param {number} width
 * @returns {number}
 */
function timeAt(x, width) {
  return view.start + ((x - GUTTER) / (width - GUTTER)) * (view.end - view.start);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {number} y
 */
function drawAxis(pen, width, y) {
  const least = ((view.end - view.start) * 110) / (width - GUTTER);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
  const [divisor, unit] =
    view.end >= 1e9 ? [1e9, "s"] : view.end >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  const digits = Math.max(0, Math.ceil(-Math.log10(step / divisor)));
  pen.fillStyle = colourOf("faint");
  for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
    const x = xOf(tick * step, width);
    pen.fillRect(x, y + 3, 1, AXIS_HEIGHT - 6);
    pen.fillText(
      `${((tick * step) / divisor).toFixed(digits)} ${unit}`,
      x + 4,
      y + AXIS_HEIGHT / 2,
    );
  }
}

class Timeline {
  /** @param {TimelineData} data */
  constructor(data) {
    this.data = data;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
    this.showsCritical = /** @type {HTMLInputElement} */ (byId("show-critical"));
    this.rowHeight = Math.max(5, Math.min(34, Math.floor(520 / data.rows.length)));
    this.hasThreads = data.rows.some((row) => row.thread > 0);
    this.kinds = report.calls.nodes.map((node) => KINDS.indexOf(node[2]));
    this.starts = data.rows.map((row) => {
      const starts = new Float64Array(row.segments.length / 3 + 1).fill(row.start);
      for (let index = 1; index < starts.length; index++)
        starts[index] = starts[index - 1] + row.segments[3 * index - 3];
      return starts;
    });
    this.listen();
    addTip(this.canvas, (x, y) => this.describe(x, y));
    painters.push(() => this.draw());
  }

  listen() {
    const { canvas } = this;
    const middle = () => (view.start + view.end) / 2;
    const pan = (/** @type {number} */ part) =>
      this.show(view.start + part * (view.end - view.start), view.end - view.start);
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => this.zoom(0.5, middle()),
      "=": () => this.zoom(0.5, middle()),
      "-": () => this.zoom(2, middle()),
      0: () => this.show(0, view.span),
      ArrowLeft: () => pan(-0.2),
      ArrowRight: () => pan(0.2),
    };
    byId("zoom-in").addEventListener("click", actions["+"]);
    byId("zoom-out").addEventListener("click", actions["-"]);
    byId("zoom-all").addEventListener("click", actions[0]);
    this.showsCritical.addEventListener("change", () => this.draw());
    canvas.addEventListener("keydown", (event) => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      actions[event.key]();
    });
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.3 : 1 / 1.3, timeAt(event.offsetX, canvas.clientWidth));
    });
    canvas.addEventListener("dblclick", (event) =>
      this.zoom(0.25, timeAt(event.offsetX, canvas.clientWidth)),
    );
    canvas.addEventListener(
      "pointermove",
      (event) => event.buttons === 1 && pan(-event.movementX / (canvas.clientWidth - GUTTER)),
    );
  }

  /**
   * @param {number} factor
   * @param {number} pivot the time that stays where it is
   */
  zoom(factor, pivot) {
    const length = Math.max((view.end - view.start) * factor, 200);
    this.show(pivot - ((pivot - view.start) * length) / (view.end - view.start), length);
  }

  /**
   * @param {number} start
   * @param {number} length
   */
  show(start, length) {
    length = Math.min(length, view.span);
    view.start = Math.max(0, Math.min(start, view.span - length));
    view.end = view.start + length;
    for (const paint of painters) paint();
  }

  /**
   * @param {number} row
   * @param {number} time
   * @returns {number} the last segment that starts by then, or 0
   */
  segmentAt(row, time) {
    const starts = this.starts[row];
    let low = 0;
    for (let high = starts.length - 1; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (starts[middle] <= time) low = middle;
      else high = middle;
    }
    return low;
  }

  /**
   * @param {number} row
   * @param {number} node
   * @returns {boolean}
   */
  isBlank(row, node) {
    return node === 0 && !(this.data.showsOutside && this.data.rows[row].thread === 0);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {string}
   */
  describe(x, y) {
    const index = Math.floor((y - AXIS_HEIGHT) / this.rowHeight);
    const row = this.data.rows[index];
    const time = timeAt(x, this.canvas.clientWidth);
    if (!row || x < GUTTER || time >= this.starts[index][row.segments.length / 3]) return "";
    const at = 3 * this.segmentAt(index, time);
    const [length, node, flags] = row.segments.slice(at, at + 3);
    if (this.isBlank(index, node)) return "";
    const what =
      flags >= POOLED
        ? `Many short calls, ${flags - POOLED}% waiting; mostly in`
        : flags
          ? "Waiting in"
          : "In";
    return `Rank ${row.rank}, thread ${row.thread}: ${figure(length / 1e9, "s")}\n${what} ${pathOf(report.calls, node)}${fullNameLine(report.calls, node)}`;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} row
   * @param {number} width
   * @param {string[]} colours
   */
  drawRow(pen, row, width, colours) {
    const { segments } = this.data.rows[row];
    const starts = this.starts[row];
    const top = AXIS_HEIGHT + row * this.rowHeight;
    const height = this.rowHeight - (this.rowHeight > 12 ? 3 : 1);
    const shares = new Float32Array(width * KINDS.length);
    /** @type {[string, number, number][]} */
    const labels = [];
    for (
      let index = this.segmentAt(row, view.start);
      index + 1 < starts.length && starts[index] < view.end;
      index++
    ) {
      const node = segments[3 * index + 1];
      const waiting = (segments[3 * index + 2] % POOLED) / 100;
      const left = Math.max(xOf(starts[index], width), GUTTER);
      const right = Math.min(xOf(starts[index + 1], width), width);
      if (this.isBlank(row, node)) continue;
      for (let x = Math.floor(left); x < right; x++) {
        const part = Math.min(right, x + 1) - Math.max(left, x);
        shares[x * KINDS.length + this.kinds[node]] += part * (1 - waiting);
        shares[x * KINDS.length + KINDS.length - 1] += part * waiting;
      }
      if (right - left > 48 && height > 13 && segments[3 * index + 2] < POOLED)
        labels.push([report.calls.nodes[node][1], left, right - left]);
    }
    KINDS.forEach((_, kind) => {
      pen.fillStyle = colours[kind];
      for (let x = GUTTER; x < width; x++) {
        const share = shares[x * KINDS.length + kind];
        if (share < 0.004) continue;
        let below = 0;
        for (let earlier = 0; earlier < kind; earlier++)
          below += shares[x * KINDS.length + earlier];
        pen.fillRect(x, top + height * (1 - below - share), 1, height * share);
      }
    });
    pen.fillStyle = "#0d1219";
    for (const [name, left, room] of labels) {
      const fits = Math.floor((room - 8) / 6.8);
      const cut = isToldByItsEnd(name) ? `…${name.slice(1 - fits)}` : `${name.slice(0, fits - 1)}…`;
      pen.fillText(
        name.length > fits ? cut : name,
        left + 4,
        top + height / 2,
      );
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @returns {number} how many messages are in view
   */
  drawArrows(pen, width) {
    const { arrows } = this.data;
    const inView = [];
    for (let at = 0; at < arrows.length; at += 4) {
      if (arrows[at] < view.end && arrows[at] + arrows[at + 1] > view.start) inView.push(at);
    }
    if (inView.length > MOST_DRAWN_ARROWS) return inView.length;
    pen.strokeStyle = colourOf("ink");
    pen.globalAlpha = 0.7;
    pen.beginPath();
    for (const at of inView) {
      const [fromX, toX] = [xOf(arrows[at], width), xOf(arrows[at] + arrows[at + 1], width)];
      const [fromY, toY] = [arrows[at + 2], arrows[at + 3]].map(
        (row) => AXIS_HEIGHT + (row + 0.5) * this.rowHeight,
      );
      const angle = Math.atan2(toY - fromY, toX - fromX);
      pen.moveTo(fromX, fromY);
      pen.lineTo(toX, toY);
      for (const turn of [-0.45, 0.45]) {
        pen.moveTo(toX, toY);
        pen.lineTo(toX - 6 * Math.cos(angle + turn), toY - 6 * Math.sin(angle + turn));
      }
    }
    pen.stroke();
    pen.globalAlpha = 1;
    return inView.length;
  }

  /** @param {number} messages in view */
  explain(messages) {
    const { rows, threads, resolution, arrowOdds } = this.data;
    byId("window").textContent =
      `${figure((view.end - view.start) / 1e9, "s")} from ${figure(view.start / 1e9, "s")}`;
    Object.assign(this.canvas.dataset, {
      start: view.start,
      end: view.end,
      arrows: messages > MOST_DRAWN_ARROWS ? 0 : messages,
    });
    byId("time-hint").textContent = [
      "Drag to pan. Double-click to zoom, or click and then use the wheel or + and −.",
      "A pixel that holds several calls shows their shares.",
      report.hasEstimates
        ? "Between two calls, the functions are shares that the samples give; their order was not measured."
        : "",
      resolution
        ? `Calls shorter than ${figure(resolution / 1e9, "s")} are pooled at any zoom; \`waitline export\` has every one.`
        : "",
      rows.length < threads
        ? `${rows.length} of ${figure(threads, "")} threads are drawn; the charts cover all ranks.`
        : "",
      messages > MOST_DRAWN_ARROWS ? "Zoom in to see the messages." : "",
      arrowOdds > 1 ? `One message in ${figure(arrowOdds, "")} has an arrow.` : "",
    ].join(" ");
  }

  draw() {
    const { rows } = this.data;
    const width = this.canvas.clientWidth;
    const pen = freshPen(this.canvas, AXIS_HEIGHT + rows.length * this.rowHeight + 2);
    const colours = KINDS.map(colourOf);
    const [faint, critical] = ["faint", "critical"].map(colourOf);
    drawAxis(pen, width, 0);
    rows.forEach((row, index) => {
      const top = AXIS_HEIGHT + index * this.rowHeight;
      this.drawRow(pen, index, width, colours);
      pen.fillStyle = faint;
      if (index % (this.rowHeight < 12 ? 4 : 1) === 0)
        pen.fillText(
          `rank ${row.rank}${this.hasThreads ? `.${row.thread}` : ""}`,
          0,
          top + this.rowHeight / 2,
        );
      pen.fillStyle = critical;
      for (let at = 0; this.showsCritical.checked && at < row.critical.length; at += 2) {
        const left = Math.max(xOf(row.critical[at], width), GUTTER);
        const right = Math.min(xOf(row.critical[at + 1], width), width);
        if (right > left)
          pen.fillRect(
            left,
            top + this.rowHeight - (this.rowHeight > 12 ? 5 : 2),
            right - left,
            this.rowHeight > 12 ? 3 : 1.5,
          );
      }
    });
    pen.beginPath();
    pen.rect(GUTTER, 0, width, this.canvas.height);
    pen.clip();
    this.explain(this.drawArrows(pen, width));
  }
}
