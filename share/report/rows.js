// Draws the timeline's rows. Where a pixel holds several calls, it shows their shares, stacked.

/** From the bottom up. */
const STACKING = ["compute", "omp", "io", "tool", "mpi", "waiting"].map((name) =>
  COLOURS.indexOf(name),
);
const NARROWEST_LABEL = 48;

/**
 * What one row has in the window.
 * @typedef {object} Sketch
 * @property {Float32Array} shares by pixel and colour
 * @property {[number, number, number][]} labels each a node, a left edge and a width
 * @property {number[]} edges between calls that are wide enough to tell apart
 * @property {number} resolution the coarsest that is in view, or 0
 */

/**
 * @param {Layer[]} layers
 * @param {number} id
 * @param {number} width of the canvas
 * @returns {Sketch}
 */
function sketchRow(layers, id, width) {
  const count = COLOURS.length;
  const shares = new Float32Array(width * count);
  /** @type {Sketch} */
  const sketch = { shares, labels: [], edges: [], resolution: 0 };
  const own = new Float32Array(count);
  let labelled = NaN;
  for (const { scene, from, until } of layers)
    scene.visit(id, from, until, (start, end, node, code) => {
      const left = Math.max(xOf(Math.max(start, from), width), GUTTER);
      const right = Math.min(xOf(Math.min(end, until), width), width);
      readShares(code, own);
      for (let x = Math.floor(left); x < right; x++) {
        const part = Math.min(right, x + 1) - Math.max(left, x);
        for (let colour = 0; colour < count; colour++)
          shares[x * count + colour] += part * own[colour];
      }
      if (code < 0) sketch.resolution = Math.max(sketch.resolution, scene.data.resolution);
      // A long call may lie in several layers.
      if (code < 0 || own[IDLE] || start === labelled) return;
      const room = Math.min(xOf(end, width), width) - left;
      labelled = start;
      if (room > NARROWEST_LABEL) sketch.labels.push([node, left, room]);
      if (room > NARROWEST_LABEL / 4 && start > from) sketch.edges.push(left);
    });
  return sketch;
}

/**
 * @param {string} name
 * @returns {number[]} its red, green and blue
 */
function channelsOf(name) {
  const number = parseInt(colourOf(name).trim().slice(1), 16);
  return [number >> 16, (number >> 8) & 255, number & 255];
}

/**
 * A rectangle for each pixel and colour would take too long.
 * @param {Sketch[]} sketches
 * @param {number} width
 * @param {number} rowHeight
 * @param {boolean} showsCritical
 * @returns {HTMLCanvasElement}
 */
function paintRows(sketches, width, rowHeight, showsCritical) {
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width, height: Math.max(sketches.length * rowHeight, 1) });
  const image = new ImageData(width, canvas.height);
  const paper = channelsOf("card");
  const inks = COLOURS.map((name) => (name === "idle" ? paper : channelsOf(name)));
  const line = rowHeight > 12 ? 3 : 1;
  const height = rowHeight - line - Number(rowHeight > 5);
  const column = new Float32Array(3 * rowHeight);
  const add = (
    /** @type {number} */ y,
    /** @type {number} */ colour,
    /** @type {number} */ part,
  ) => {
    for (let channel = 0; channel < 3; channel++)
      column[3 * y + channel] += part * (inks[colour][channel] - paper[channel]);
  };
  sketches.forEach(({ shares }, row) => {
    for (let x = GUTTER; x < width; x++) {
      column.fill(0);
      let bottom = height;
      for (const colour of STACKING) {
        const top = Math.max(bottom - height * shares[x * COLOURS.length + colour], 0);
        for (let y = Math.floor(top); y < bottom; y++)
          add(y, colour, Math.min(bottom, y + 1) - Math.max(top, y));
        bottom = top;
      }
      for (let y = height; showsCritical && y < height + line; y++)
        add(y, CRITICAL, shares[x * COLOURS.length + CRITICAL]);
      for (let y = 0; y < rowHeight; y++) {
        const at = 4 * ((row * rowHeight + y) * width + x);
        for (let channel = 0; channel < 3; channel++)
          image.data[at + channel] = paper[channel] + column[3 * y + channel];
        image.data[at + 3] = 255;
      }
    }
  });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Sketch} sketch
 * @param {number} top
 * @param {number} height
 */
function labelRow(pen, sketch, top, height) {
  pen.fillStyle = "#0d121944";
  for (const x of sketch.edges) pen.fillRect(Math.round(x), top, 1, height);
  pen.fillStyle = "#0d1219";
  for (const [node, left, room] of sketch.labels) {
    const name = report.calls.nodes[node][1];
    const fits = Math.floor((room - 8) / 6.8);
    const cut = isToldByItsEnd(name) ? `…${name.slice(1 - fits)}` : `${name.slice(0, fits - 1)}…`;
    pen.fillText(name.length > fits ? cut : name, left + 4, top + height / 2);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number[][]} arrows
 * @param {number} width
 * @param {(id: number) => number} yOf
 */
function drawArrows(pen, arrows, width, yOf) {
  pen.strokeStyle = colourOf("ink");
  pen.globalAlpha = 0.7;
  pen.beginPath();
  for (const [sent, length, sender, receiver] of arrows) {
    const ends = [xOf(sent, width), xOf(sent + length, width)];
    const [sendY, receiveY] = [yOf(sender), yOf(receiver)];
    // A line that reaches very far out of the canvas is not drawn.
    const [[fromX, fromY], [toX, toY]] = ends.map((x, end) => {
      const near = Math.max(-width, Math.min(x, 2 * width));
      const part = near === x ? end : (near - ends[0]) / (ends[1] - ends[0]);
      return [near, sendY + part * (receiveY - sendY)];
    });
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
}
