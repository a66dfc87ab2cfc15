// Charts below the timeline, on its axis: a line for the mean rank, and a band from least to most.

const STRIP_HEIGHT = 56;

/**
 * @param {string} title
 * @param {Band[]} bands
 * @param {number} span the nanoseconds that they cover
 * @param {string} unit
 * @param {string} colour
 */
function addStrip(title, bands, span, unit, colour) {
  const most = unit === "%" ? 1 : Math.max(...bands.map((band) => band[2]));
  if (!bands.some((band) => band[2] > (unit === "%" ? 0.05 : 0))) return;
  const canvas = document.createElement("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", title);
  byId("strips").append(element("h3", "", title), canvas);
  const yOf = (/** @type {number} */ value) => 1 + (STRIP_HEIGHT - 2) * (1 - value / most);
  painters.push(() => {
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
    pen.lineWidth = 1.5;
    pen.beginPath();
    pen.globalAlpha = 0.25;
    bands.forEach(([least, mean, largest], bin) => {
      const [left, right] = [bin, bin + 1].map((edge) =>
        Math.round(xOf((edge * span) / bands.length, width)),
      );
      pen.fillRect(left, yOf(largest), right - left, yOf(least) - yOf(largest));
      pen.lineTo(left, yOf(mean));
      pen.lineTo(right, yOf(mean));
    });
    pen.globalAlpha = 1;
    pen.stroke();
  });
  addTip(canvas, (x) => {
    const band =
      x < GUTTER
        ? undefined
        : bands[Math.floor((timeAt(x, canvas.clientWidth) / span) * bands.length)];
    if (band && report.ranks === 1) return figure(band[1], unit);
    return band
      ? `Mean ${figure(band[1], unit)}; from ${figure(band[0], unit)} to ${figure(band[2], unit)} over the ranks`
      : "";
  });
}

function addStrips() {
  const { timeline, usage } = report;
  const range = report.ranks > 1 ? " (the mean rank, and the range)" : "";
  if (timeline) {
    [
      ["Computing", "compute"],
      ["In MPI, but for the waits that were seen", "mpi"],
      ["Waiting", "waiting"],
      ["In I/O", "io"],
    ].forEach(([title, colour], share) =>
      addStrip(
        `${title}: share of the time${range}`,
        timeline.activity[share],
        timeline.span,
        "%",
        colour,
      ),
    );
  }
  if (usage) {
    addStrip(`Resident memory${range}`, usage.memory, usage.span, "B", "tool");
    addStrip(`File I/O${range}`, usage.io, usage.span, "B/s", "io");
  }
}

function showTime() {
  view.span = view.end = report.timeline?.span || report.usage?.span || 1;
  if (report.timeline) {
    new Timeline(report.timeline);
  } else {
    const axis = /** @type {HTMLCanvasElement} */ (byId("timeline"));
    axis.removeAttribute("tabindex");
    painters.push(() => drawAxis(freshPen(axis, AXIS_HEIGHT), axis.clientWidth, 0));
    byId("time-controls").replaceChildren(
      element("p", "absent", "A timeline of the ranks needs a trace, and this is a profile."),
    );
  }
  addStrips();
}
