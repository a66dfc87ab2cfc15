// The message matrix, the files and the score.

/**
 * @param {string[]} heads
 * @param {(string | Node)[][]} rows
 * @returns {HTMLElement}
 */
function table(heads, rows) {
  const line = (/** @type {string} */ tag, /** @type {(string | Node)[]} */ cells) =>
    element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const frame = element(
    "div",
    "scroll",
    element(
      "table",
      "",
      element("thead", "", line("th", heads)),
      element("tbody", "", ...rows.map((row) => line("td", row))),
    ),
  );
  frame.tabIndex = 0;
  return frame;
}

/**
 * @param {number[]} counts by powers of four
 * @param {string} colour
 * @returns {HTMLElement}
 */
function sizeChart(counts, colour) {
  const limit = (/** @type {number} */ index) =>
    `${4 ** ((index + 1) % 5)} ${["B", "KiB", "MiB", "GiB"][Math.floor((index + 1) / 5)]}`;
  /** @type {[string, number][]} */
  const rows = counts.map((count, index) => [
    index + 1 < counts.length ? `up to ${limit(index)}` : `over ${limit(index - 1)}`,
    count,
  ]);
  const used = counts.flatMap((count, index) => (count ? [index] : []));
  return barChart(rows.slice(used[0], used[used.length - 1] + 1), "", colour);
}

function showMessages() {
  if (!report.matrix) {
    byId("messages").append(element("p", "absent", "A Cube file does not tell who sent to whom."));
    return;
  }
  const { side, width, messages, bytes, sizes } = report.matrix;
  if (!messages.some((count) => count > 0)) {
    byId("messages").append(element("p", "absent", "No point-to-point message was recorded."));
    return;
  }
  const MARGIN = 38;
  const canvas = document.createElement("canvas");
  canvas.id = "matrix";
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", "Traffic from each rank to each rank");
  const scale = element("p", "hint");
  let shown = bytes;
  const cellSize = () => (canvas.clientWidth - MARGIN) / side;
  const paint = () => {
    const pen = freshPen(canvas, canvas.clientWidth);
    const size = cellSize();
    const most = Math.max(...shown);
    const [line, ink] = ["line", "link"].map(colourOf);
    shown.forEach((value, cell) => {
      pen.fillStyle = value ? ink : line;
      pen.globalAlpha = value ? 0.2 + (0.8 * value) / most : 0.35;
      pen.fillRect(
        MARGIN + (cell % side) * size,
        MARGIN + Math.floor(cell / side) * size,
        size - Number(size > 8),
        size - Number(size > 8),
      );
    });
    pen.globalAlpha = 1;
    pen.fillStyle = colourOf("faint");
    pen.fillText("to rank", MARGIN, 8);
    pen.fillText("from", 0, MARGIN - 10);
    for (let index = 0; index < side; index += Math.ceil(side / 8)) {
      pen.fillText(String(index * width), MARGIN + (index + 0.5) * size - 4, MARGIN - 10);
      pen.fillText(String(index * width), 0, MARGIN + (index + 0.5) * size);
    }
    scale.textContent = `The strongest colour is ${shown === bytes ? figure(most, "B") : `${figure(most, "")} messages`}. ${width > 1 ? `Each cell sums ${width} by ${width} ranks.` : ""}`;
  };
  const ranks = (/** @type {number} */ index) =>
    width > 1
      ? `ranks ${index * width}–${Math.min((index + 1) * width, report.ranks) - 1}`
      : `rank ${index}`;
  addTip(canvas, (x, y) => {
    const [column, row] = [x, y].map((place) => Math.floor((place - MARGIN) / cellSize()));
    const cell = row * side + column;
    return Math.min(row, column) < 0 || Math.max(row, column) >= side
      ? ""
      : `From ${ranks(row)} to ${ranks(column)}: ${figure(messages[cell], "")} ${messages[cell] === 1 ? "message" : "messages"}, ${figure(bytes[cell], "")} bytes`;
  });
  const controls = element("div", "controls");
  byId("messages").append(
    element(
      "div",
      "pair",
      element("div", "", controls, canvas, scale),
      element("div", "", element("h3", "", "Messages by size"), sizeChart(sizes, "mpi")),
    ),
  );
  controls.append(
    chooser(
      ["Bytes", "Messages"],
      "What the matrix shows",
      (index) => {
        shown = index ? messages : bytes;
        paint();
      },
      0,
    ),
  );
  painters.push(paint);
}

function showFiles() {
  const { files } = report;
  if (!files || !files.count) {
    byId("files").append(
      element(
        "p",
        "absent",
        report.isPart
          ? "Kept only for the whole run."
          : files
            ? "No file was read or written."
            : "Not measured in this run.",
      ),
    );
    return;
  }
  const rate = (/** @type {FileData} */ file, /** @type {number} */ way) =>
    file.bytes[way] && file.longest[way] ? figure(file.bytes[way] / file.longest[way], "B/s") : "–";
  const rows = files.rows.map((file) => [
    file.calls[0] + file.calls[1]
      ? element("details", "", element("summary", "", file.path), sizeChart(file.sizes, "io"))
      : file.path,
    exactBytes(file.bytes[0]),
    rate(file, 0),
    exactBytes(file.bytes[1]),
    rate(file, 1),
    figure(file.calls[0] + file.calls[1], ""),
    figure(file.longest[2], "s"),
    figure(file.ranks, ""),
    `${file.slowestRank}: ${figure(file.slowestSeconds, "s")}`,
  ]);
  byId("files").append(
    table(
      [
        "File",
        "Read",
        "Read rate",
        "Written",
        "Write rate",
        "Transfers",
        "Metadata",
        "Ranks",
        "Slowest rank",
      ],
      rows,
    ),
    element(
      "p",
      "hint",
      `${report.rateDefinition} Open a file for its access sizes. ${files.count > rows.length ? `These are the slowest ${rows.length} of ${files.count} files.` : ""}`,
    ),
  );
}

function showScore() {
  const { score } = report;
  if (!score.regions.length) {
    byId("score").append(
      element("p", "absent", "No call was recorded, so there is no trace to size."),
    );
    return;
  }
  const rows = [...score.types, ...score.regions].map((row) => [
    row.name ?? row.region,
    row.type,
    figure(row.max_buffer_bytes, "B"),
    figure(row.visits, ""),
    row.seconds === null ? "–" : figure(row.seconds, "s"),
    row.seconds === null ? "–" : figure(row.seconds / row.visits, "s"),
  ]);
  byId("score").append(
    element(
      "p",
      "",
      `A trace of this run takes about ${figure(score.trace_bytes, "B")} on disk, and needs no flush with WAITLINE_MEMORY=${score.setting}.`,
    ),
    table(["Region", "Type", "Largest buffer", "Visits", "Time", "Time per visit"], rows),
    element(
      "p",
      "hint",
      report.regionCount > score.regions.length
        ? `These are the largest ${score.regions.length} of ${report.regionCount} regions.`
        : "",
    ),
  );
}
