// The time axis, which the timeline and the charts below it share. Times are nanoseconds.

const GUTTER = 86;
const AXIS_HEIGHT = 22;
const SHORTEST_VIEW = 100;

/** The window that is shown, within the first and the last time. */
const view = {
  first: 0,
  last: 1,
  start: 0,
  end: 1,
  isWhole: () => view.start === view.first && view.end === view.last,
};

/** @type {(() => void)[]} What is drawn again when the window moves. */
const timePainters = [];

/**
 * @param {number} start
 * @param {number} length
 * @returns {[number, number]} the nearest window within the run
 */
function fitWindow(start, length) {
  length = Math.min(Math.round(Math.max(length, SHORTEST_VIEW)), view.last - view.first);
  start = Math.max(view.first, Math.min(Math.round(start), view.last - length));
  return [start, start + length];
}

/**
 * @param {number} start
 * @param {number} length
 * @returns {string} for the state
 */
function windowText(start, length) {
  const [from, until] = fitWindow(start, length);
  return from === view.first && until === view.last ? "" : `${from}-${until}`;
}

function startAxis() {
  const { timeline, usage } = report;
  view.first = timeline?.scenes[0].from ?? usage?.from ?? 0;
  view.last =
    timeline?.scenes[0].until ?? (usage ? usage.from + usage.bin * usage.memory.length : 1);
  watch(["time"], () => {
    const [from, until] = numbersIn(state.time);
    [view.start, view.end] = until > from ? fitWindow(from, until - from) : [view.first, view.last];
  });
}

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
 * @param {number} time
 * @param {number} step the least difference that must show
 * @returns {string}
 */
function timeText(time, step) {
  const most = Math.max(time, view.end);
  const [divisor, unit] = most >= 1e9 ? [1e9, "s"] : most >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  const digits = Math.ceil(-Math.log10(Math.max(step, 1) / divisor) - 1e-9);
  return `${(time / divisor).toFixed(Math.max(0, digits))} ${unit}`;
}

/**
 * @param {number} start
 * @param {number} end
 * @returns {string}
 */
function spanText(start, end) {
  return `${figure((end - start) / 1e9, "s")} from ${timeText(start, (end - start) / 100)}`;
}

/**
 * @param {number} least
 * @returns {number} the next of 1, 2, 5, 10, 20 and so on
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 */
function drawAxis(pen, width) {
  const step = roundStep(((view.end - view.start) * 110) / Math.max(width - GUTTER, 1));
  pen.fillStyle = colourOf("faint");
  for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
    const x = xOf(tick * step, width);
    pen.fillRect(x, 2, 1, AXIS_HEIGHT - 8);
    pen.fillText(timeText(tick * step, step), x + 4, AXIS_HEIGHT / 2 - 2);
  }
}
