// The time per step, and the map of ranks by steps. A click on either leads to the timeline.

const STEP_CHART_HEIGHT = 160;
const STEP_HEADROOM = 15;
const STEP_SHARES = [
  ["compute", "computation"],
  ["mpi", "MPI"],
  ["waiting", "waiting"],
  ["io", "I/O"],
  ["tool", "Waitline"],
];

/**
 * @param {StepRange} range
 * @returns {string}
 */
function stepsText([first, last]) {
  return first === last ? `step ${first}` : `steps ${first} to ${last}`;
}

class StepCharts {
  /** @param {StepsData} data */
  constructor(data) {
    this.data = data;
    this.chart = /** @type {HTMLCanvasElement} */ (byId("step-chart"));
    this.map = /** @type {HTMLCanvasElement} */ (byId("step-map"));
    this.rowHeight = Math.max(4, Math.min(20, Math.floor(240 / data.rows.length)));
    this.isPooled = data.columns[0].all[1] > data.columns[0].all[0];
    this.measure = 0;
    const hasGroups = data.rows[0].ranks[1] > data.rows[0].ranks[0];
    byId("step-controls").append(
      chooser(
        ["Work", "Waiting", ...(this.isPooled || hasGroups ? ["Longest work"] : [])].map(
          (words) => `${words} a step, by rank`,
        ),
        "What the map shows",
        (index) => {
          this.measure = index;
          this.drawMap();
        },
        this.isPooled || hasGroups ? 2 : 0,
      ),
    );
    addTip(this.chart, (x) => this.describeColumn(this.columnAt(x)));
    addTip(this.map, (x, y) => this.describeCell(this.columnAt(x), Math.floor(y / this.rowHeight)));
    this.chart.addEventListener("click", (event) => this.open(this.columnAt(event.offsetX)));
    this.map.addEventListener("click", (event) => {
      const column = this.columnAt(event.offsetX);
      const cell = data.rows[Math.floor(event.offsetY / this.rowHeight)]?.cells[column];
      if (cell) this.open(column, false, cell[3]);
    });
    this.chart.addEventListener("keydown", (event) => this.press(event));
    watch(["time"], () => this.drawChart());
    painters.push(() => {
      this.drawChart();
      this.drawMap();
    });
  }

  /**
   * @param {number} column
   * @returns {number}
   */
  xOf(column) {
    return GUTTER + (column / this.data.columns.length) * (this.chart.clientWidth - GUTTER);
  }

  /**
   * @param {number} x
   * @returns {number}
   */
  columnAt(x) {
    return Math.floor((x - GUTTER) / (this.xOf(1) - GUTTER));
  }

  /**
   * @param {number} index
   * @param {boolean} [stays]
   * @param {number} [rank] to show beside the slowest
   */
  open(index, stays, rank) {
    const longest = this.data.columns[index]?.longest;
    if (!longest) return;
    const [, slowest, start, length] = longest;
    setState(momentState([start, start + length, [slowest, 0], [rank ?? slowest, 0], 0, 0]), stays);
    if (!stays) byId("time").scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { columns } = this.data;
    const times = columns.map((column) => column.longest[3]);
    const marked = columns.findIndex((column) => column.longest[2] === numbersIn(state.mark)[0]);
    const next = {
      ArrowLeft: marked - 1,
      ArrowRight: marked + 1,
      Enter: times.indexOf(Math.max(...times)),
    }[event.key];
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    this.open(next, true);
  }

  /**
   * @param {number} index
   * @returns {string}
   */
  describeColumn(index) {
    const column = this.data.columns[index];
    if (!column) return "";
    const time = (/** @type {number} */ length) => figure(length / 1e9, "s");
    const parts = STEP_SHARES.flatMap(([, words], share) =>
      column.shares[share] ? [`${time(column.shares[share])} ${words}`] : [],
    );
    const mean = column.shares.reduce((sum, length) => sum + length);
    return `${stepsText(column.all)}, at ${time(column.all[2])}: ${time(mean)}${this.isPooled ? " a step" : ""}\n${parts.join(", ")}\nLongest: ${time(column.longest[3])}, in step ${column.longest[0]} on rank ${column.longest[1]}`;
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {string}
   */
  describeCell(column, row) {
    const cell = this.data.rows[row]?.cells[column];
    if (!cell) return "";
    const [first, last] = this.data.rows[row].ranks;
    const [work, waiting, longest] = cell.map((length) => figure(length / 1e9, "s"));
    return `${last > first ? `ranks ${first}–${last}` : `rank ${first}`}, ${stepsText(this.data.columns[column].all)}\n${work} work and ${waiting} waiting a step${this.isPooled || last > first ? `\nLongest work: ${longest}, on rank ${cell[3]}` : ""}`;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} column
   * @param {number} top
   * @param {number} height
   */
  fillColumn(pen, column, top, height) {
    const [left, right] = [column, column + 1].map((edge) => Math.round(this.xOf(edge)));
    pen.fillRect(left, top, right - left - Number(right - left > 6), height);
  }

  /** @returns {number} A few very long steps would flatten all others, and are cut. */
  fullScale() {
    const times = this.data.columns.map((column) => column.longest[3]).sort((a, b) => b - a);
    const means = this.data.columns.map(({ shares }) => shares.reduce((sum, time) => sum + time));
    const usual = means.sort((a, b) => b - a)[Math.floor(means.length / 20)];
    return Math.max(1, times[0] > 10 * usual ? 4 * usual : times[0]);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} most
   */
  labelCutColumns(pen, most) {
    /** @type {number[]} */
    const taken = [];
    const cut = [...this.data.columns.entries()].filter(([, column]) => column.longest[3] > most);
    for (const [index, column] of cut.sort((a, b) => b[1].longest[3] - a[1].longest[3])) {
      const x = this.xOf(index + 0.5);
      if (taken.some((other) => Math.abs(other - x) < 70)) continue;
      taken.push(x);
      pen.fillStyle = colourOf(taken.length > 1 ? "faint" : "mark");
      pen.fillText(`▲ ${figure(column.longest[3] / 1e9, "s")}`, x - 5, 7);
    }
  }

  drawChart() {
    const { columns } = this.data;
    const pen = freshPen(this.chart, STEP_CHART_HEIGHT + AXIS_HEIGHT);
    const most = this.fullScale();
    const scale = (STEP_CHART_HEIGHT - STEP_HEADROOM) / most;
    const inks = STEP_SHARES.map(([name]) => colourOf(name));
    const [faint, line, link] = ["faint", "omp", "link"].map(colourOf);
    columns.forEach(({ all, shares, longest }, column) => {
      let top = STEP_CHART_HEIGHT;
      pen.fillStyle = line;
      this.fillColumn(pen, column, top, -longest[3] * scale);
      shares.forEach((length, share) => {
        pen.fillStyle = inks[share];
        this.fillColumn(pen, column, top, -length * scale);
        top -= length * scale;
      });
      pen.fillStyle = link;
      if (!view.isWhole() && all[2] < view.end && all[3] > view.start)
        this.fillColumn(pen, column, STEP_CHART_HEIGHT + 1, 3);
    });
    pen.clearRect(0, 0, this.chart.clientWidth, STEP_HEADROOM);
    this.labelCutColumns(pen, most);
    pen.fillStyle = faint;
    pen.fillText(figure(most / 1e9, "s"), 0, STEP_HEADROOM + 5);
    pen.fillText("0 s", 0, STEP_CHART_HEIGHT - 6);
    pen.fillText("step", 0, STEP_CHART_HEIGHT + 13);
    const first = columns[0].all[0];
    const width = columns[0].all[1] + 1 - first;
    const tick = roundStep(Math.max(1, (70 * width) / Math.max(this.xOf(1) - GUTTER, 0.01)));
    const end = columns[columns.length - 1].all[1];
    for (let step = Math.ceil(first / tick) * tick; step <= end; step += tick) {
      const x = this.xOf((step - first) / width);
      pen.fillRect(x, STEP_CHART_HEIGHT + 6, 1, 14);
      pen.fillText(String(step), x + 4, STEP_CHART_HEIGHT + 13);
    }
  }

  drawMap() {
    const { rows } = this.data;
    const pen = freshPen(this.map, rows.length * this.rowHeight + 4);
    const values = rows.map((row) => row.cells.map((cell) => cell[this.measure]));
    const most = Math.max(1, ...values.map((row) => Math.max(...row)));
    const [faint, ink] = ["faint", this.measure === 1 ? "waiting" : "link"].map(colourOf);
    const labelled = Math.ceil(12 / this.rowHeight);
    values.forEach((row, index) => {
      const top = index * this.rowHeight;
      pen.fillStyle = ink;
      row.forEach((value, column) => {
        pen.globalAlpha = 0.04 + (0.96 * value) / most;
        this.fillColumn(pen, column, top, this.rowHeight - Number(this.rowHeight > 6));
      });
      pen.globalAlpha = 1;
      pen.fillStyle = faint;
      if (index % labelled === 0)
        pen.fillText(`rank ${rows[index].ranks[0]}`, 0, top + Math.max(this.rowHeight / 2, 5));
    });
    byId("step-hint").textContent = [
      `The chart is of the mean rank's main thread.${this.isPooled ? " A column is the mean of its steps." : ""} Grey reaches up to the longest step on any rank.`,
      `In the map, work is all but waiting, and the strongest colour is ${figure(most / 1e9, "s")}.`,
      "A click shows the step in the timeline.",
    ].join(" ");
  }
}

function showSteps() {
  if (report.steps) {
    new StepCharts(report.steps);
    return;
  }
  const reason = !report.timeline
    ? "Steps need a trace, and this is a profile."
    : `No ${report.isPart ? "whole step lies in this window" : "main loop was found. A region named `step` marks the steps"}.`;
  byId("step-charts").replaceChildren(element("p", "absent", reason));
}
