// What all parts of the explorer share. The scripts are joined into one, in the build's order.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {ReportData} */
const report = JSON.parse(byId("data").textContent || "");

/**
 * Strings among the children become text, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {number} value
 * @returns {string}
 */
function threeDigits(value) {
  return value.toFixed(value >= 99.95 || value === 0 ? 0 : value >= 9.995 ? 1 : 2);
}

/**
 * @param {number} value
 * @param {string} unit "s", "B", "B/s", "/s", "cores", "%" for a fraction, or "" for a count
 * @returns {string}
 */
function figure(value, unit) {
  if (unit === "") return Math.round(value).toLocaleString("en-US");
  if (unit === "%") return `${Math.round(100 * value)}%`;
  if (unit === "cores") return `${threeDigits(value)} ${unit}`;
  const prefixes = unit === "s" ? ["", "m", "µ", "n"] : ["", "k", "M", "G", "T"];
  let step = 0;
  for (
    ;
    step + 1 < prefixes.length && (unit === "s" ? value > 0 && value < 0.9995 : value >= 999.5);
    step++
  ) {
    value *= unit === "s" ? 1000 : 1 / 1000;
  }
  return `${unit !== "s" && step === 0 ? Math.round(value) : threeDigits(value)} ${prefixes[step]}${unit}`;
}

/**
 * @param {number} bytes
 * @returns {HTMLElement} with the exact number as its tooltip
 */
function exactBytes(bytes) {
  const shown = element("span", "", figure(bytes, "B"));
  shown.title = `${figure(bytes, "")} ${bytes === 1 ? "byte" : "bytes"}`;
  return shown;
}

/**
 * @param {number} fraction
 * @param {string} colour
 * @returns {HTMLElement}
 */
function meter(fraction, colour) {
  const filled = element("span", colour);
  filled.style.width = `${100 * (fraction || 0)}%`;
  return element("span", "meter", filled);
}

/**
 * @param {[string, number][]} rows labels and values
 * @param {string} unit
 * @param {string} colour
 * @returns {HTMLElement}
 */
function barChart(rows, unit, colour) {
  const most = Math.max(...rows.map((row) => row[1]));
  const bars = rows.map(([label, value]) => {
    const bar = element(
      "div",
      "row",
      element("span", "name", label),
      meter(value / most, colour),
      element("span", "value", figure(value, unit)),
    );
    bar.dataset.value = String(value);
    return bar;
  });
  return element("div", "chart", ...bars);
}

/**
 * @param {string[]} labels
 * @param {string} name
 * @param {(index: number) => void} choose is also called once, with `first`
 * @param {number} first
 * @returns {HTMLElement}
 */
function chooser(labels, name, choose, first) {
  const select = document.createElement("select");
  select.setAttribute("aria-label", name);
  select.append(...labels.map((label) => new Option(label)));
  select.selectedIndex = first;
  select.addEventListener("change", () => choose(select.selectedIndex));
  choose(first);
  return select;
}

/**
 * @param {string} name
 * @returns {string}
 */
function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Sizes a canvas for the screen and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 * @returns {CanvasRenderingContext2D}
 */
function freshPen(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

/** @type {(() => void)[]} What is drawn again when the window's size or colours change. */
const painters = [];

/**
 * @param {HTMLElement} target
 * @param {(x: number, y: number) => string} describe gives "" where there is nothing to say
 */
function addTip(target, describe) {
  const tip = byId("tip");
  target.addEventListener("pointermove", (event) => {
    const text = describe(event.offsetX, event.offsetY);
    tip.textContent = text.charAt(0).toUpperCase() + text.slice(1);
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
  });
  target.addEventListener("pointerleave", () => (tip.hidden = true));
}

/**
 * @param {TreeData} tree
 * @param {number} node
 * @returns {string}
 */
function pathOf(tree, node) {
  const names = [];
  do {
    names.unshift(tree.nodes[node][1]);
    node = tree.nodes[node][0];
  } while (node > 0);
  return names.join(" / ");
}

/**
 * @param {TreeData} tree
 * @param {number} node
 * @returns {string} with its place in the source
 */
function placedPathOf(tree, node) {
  const place = tree.nodes[node][3];
  return `${pathOf(tree, node)}${!place ? "" : place.startsWith("at ") ? ` ${place}` : ` (${place})`}`;
}

/**
 * @param {TreeData} tree
 * @param {number} node
 * @returns {string}
 */
function fullNameOf(tree, node) {
  return tree.fullNames[tree.nodes[node][4]];
}

/**
 * A line to put below a short name: the full one, if that says more.
 * @param {TreeData} tree
 * @param {number} node
 * @returns {string}
 */
function fullNameLine(tree, node) {
  return fullNameOf(tree, node) === tree.nodes[node][1] ? "" : `\n${fullNameOf(tree, node)}`;
}

/**
 * Methods and OpenMP constructs start alike, so a narrow box should lose their start.
 * @param {string} name
 * @returns {boolean}
 */
function isToldByItsEnd(name) {
  return /::|<| in /.test(name);
}
