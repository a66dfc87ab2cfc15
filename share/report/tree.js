// Three linked panes: a metric, the call tree, and one call path's spread over ranks and threads.

const MOST_TREE_ROWS = 1500;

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

class Cube {
  constructor() {
    /** @type {{tree: TreeData, metric: MetricData, button: HTMLElement}[]} */
    this.choices = [];
    this.tree = report.calls;
    this.metric = report.calls.metrics[0];
    this.sums = sumUp(this.tree, this.metric);
    /** @type {Set<number>} */
    this.open = new Set();
    /** @type {Set<number>} */
    this.matches = new Set();
    /** @type {number[]} */
    this.visible = [];
    this.chosen = 0;
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    if (report.samples && report.prefersSamples) this.addChoices(report.samples);
    this.addChoices(report.calls);
    if (report.samples && !report.prefersSamples) this.addChoices(report.samples);
    this.search.addEventListener("input", () => this.find());
    byId("tree").addEventListener("keydown", (event) => this.press(event));
    this.choose(this.choices[0].tree, this.choices[0].metric);
  }

  /** @param {TreeData} tree */
  addChoices(tree) {
    for (const metric of tree.metrics) {
      const sum = metric.series.reduce((total, series) => total + series[1], 0);
      const isSampled = tree === report.samples;
      const button = element(
        "button",
        "row",
        element("span", "name", isSampled ? "sampled time, with libraries" : metric.words),
        element("span", "value", figure(sum, metric.unit)),
      );
      button.title = isSampled ? "Estimated from samples" : `${metric.words} (${metric.name})`;
      Object.assign(button.dataset, {
        metric: isSampled ? "sampled" : metric.name,
        value: String(sum),
      });
      button.addEventListener("click", () => this.choose(tree, metric));
      byId("metrics").append(button);
      this.choices.push({ tree, metric, button });
    }
  }

  /**
   * @param {TreeData} tree
   * @param {MetricData} metric
   * @param {number} [node] by default the one that has most
   */
  choose(tree, metric, node) {
    if (tree !== this.tree) this.open.clear();
    this.tree = tree;
    this.metric = metric;
    this.sums = sumUp(tree, metric);
    for (const choice of this.choices)
      choice.button.setAttribute("aria-pressed", String(choice.metric === metric));
    const placed = this.sums.own.map((value, at) => (tree.nodes[at][2] === "tool" ? 0 : value));
    this.chosen = node ?? placed.indexOf(placed.reduce((most, value) => Math.max(most, value)));
    this.reveal(this.chosen);
    this.open.add(this.chosen);
    this.find();
    const row = this.chosenRow();
    if (row) byId("tree").scrollTop = row.offsetTop - byId("tree").offsetTop - 200;
  }

  /** @param {{node: number, metric: string}} finding */
  showEvidence(finding) {
    this.search.value = "";
    const metric =
      report.calls.metrics.find((each) => each.name === finding.metric) || report.calls.metrics[0];
    this.choose(report.calls, metric, finding.node);
  }

  /** @param {number} node */
  reveal(node) {
    for (let above = this.tree.nodes[node][0]; above > 0; above = this.tree.nodes[above][0])
      this.open.add(above);
  }

  find() {
    const wanted = this.search.value.trim().toLowerCase();
    this.matches.clear();
    const fits = this.tree.fullNames.map((name) => name.toLowerCase().includes(wanted));
    this.tree.nodes.forEach(([, name, , , fullName], node) => {
      if (wanted && (fits[fullName] || name.toLowerCase().includes(wanted))) {
        this.matches.add(node);
        this.reveal(node);
      }
    });
    this.draw();
  }

  /** @returns {HTMLElement | null} */
  chosenRow() {
    return byId("tree").querySelector('[aria-selected="true"]');
  }

  /**
   * @param {number} node
   * @param {boolean} opens
   */
  act(node, opens) {
    this.chosen = node;
    if (opens) this.open.add(node);
    else this.open.delete(node);
    this.draw();
    this.chosenRow()?.focus();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const node = this.chosen;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key] || 0;
    const parent = this.tree.nodes[node][0];
    const next = step ? (this.visible[this.visible.indexOf(node) + step] ?? node) : node;
    if (step) this.act(next, this.open.has(next));
    else if (event.key === "ArrowRight") this.act(node, true);
    else if (event.key === "ArrowLeft")
      this.act(this.open.has(node) || parent <= 0 ? node : parent, false);
    else if (event.key === "Enter" || event.key === " ") this.act(node, !this.open.has(node));
    else return;
    event.preventDefault();
  }

  /**
   * An open node shows its own value, a closed one all that lies below it too.
   * @param {number} node
   * @returns {boolean}
   */
  isInclusive(node) {
    return node > 0 && !this.open.has(node) && this.sums.children[node].length > 0;
  }

  /**
   * @param {number} node
   * @param {number} depth
   * @returns {HTMLElement}
   */
  rowOf(node, depth) {
    const [, name, type, place] = this.tree.nodes[node];
    const value = (this.isInclusive(node) ? this.sums.below : this.sums.own)[node];
    const hasChildren = node > 0 && this.sums.children[node].length > 0;
    const twisty = element("span", "twisty", !hasChildren ? "" : this.open.has(node) ? "▾" : "▸");
    const row = element(
      "div",
      this.matches.has(node) ? "row match" : "row",
      twisty,
      element("span", "name", name, element("span", "place", place)),
      meter(value / this.sums.below[0], type),
      element("span", "value", figure(value, this.metric.unit)),
    );
    row.style.paddingLeft = `${6 + 14 * Math.min(depth, 20)}px`;
    row.title = fullNameOf(this.tree, node);
    row.tabIndex = node === this.chosen ? 0 : -1;
    row.setAttribute("role", "treeitem");
    row.setAttribute("aria-level", String(depth + 1));
    row.setAttribute("aria-selected", String(node === this.chosen));
    if (hasChildren) row.setAttribute("aria-expanded", String(this.open.has(node)));
    Object.assign(row.dataset, { path: pathOf(this.tree, node), value: String(value) });
    row.addEventListener("click", (event) =>
      this.act(node, this.open.has(node) !== (event.target === twisty || node === this.chosen)),
    );
    return row;
  }

  draw() {
    const isSearching = this.search.value.trim() !== "";
    const leadsToMatch = new Set(this.matches);
    for (const node of leadsToMatch) leadsToMatch.add(Math.max(this.tree.nodes[node][0], 0));
    const pending = [...this.sums.children[0], ...(this.sums.own[0] > 0 ? [0] : [])]
      .reverse()
      .map((node) => [node, 0]);
    const rows = [];
    this.visible = [];
    for (let next; rows.length < MOST_TREE_ROWS && (next = pending.pop());) {
      const [node, depth] = next;
      if (isSearching && !(node === 0 ? this.matches : leadsToMatch).has(node)) continue;
      rows.push(this.rowOf(node, depth));
      this.visible.push(node);
      if (node > 0 && this.open.has(node))
        for (const child of [...this.sums.children[node]].reverse())
          pending.push([child, depth + 1]);
    }
    if (rows.length && !this.visible.includes(this.chosen)) rows[0].tabIndex = 0;
    byId("tree").replaceChildren(...rows);
    byId("tree-hint").textContent = [
      isSearching
        ? `Call paths that match: ${this.matches.size}.`
        : "Values are sums over ranks and threads. A closed row includes what it calls.",
      report.hasEstimates || this.tree === report.samples
        ? "The functions' times are estimated from samples."
        : "",
      pending.length ? `Only the first ${MOST_TREE_ROWS} rows are shown.` : "",
      this.tree.pruned
        ? `${figure(this.tree.pruned, "")} small call paths count as their callers.`
        : "",
    ].join(" ");
    this.drawSpread();
  }

  drawSpread() {
    const { columns, nodes } = this.tree;
    const counted = new Set([this.chosen]);
    if (this.isInclusive(this.chosen))
      nodes.forEach(([parent], node) => counted.has(parent) && counted.add(node));
    const series = this.metric.series.filter(([node]) => counted.has(node));
    const hasThreads = columns.some((column) => column[1] > 0);
    /** @type {[string, number][]} */
    const bars = columns.map(([rank, thread, lastRank, count], index) => [
      count === 1
        ? `rank ${rank}${hasThreads ? `, thread ${thread}` : ""}`
        : lastRank > rank
          ? `ranks ${rank}–${lastRank}`
          : `rank ${rank}, from ${thread}`,
      series.reduce((sum, each) => sum + each[5][index], 0) / count,
    ]);
    const largest =
      series.length === 1 && columns[0][3] > 1
        ? ` The most is ${figure(series[0][2], this.metric.unit)}, on rank ${series[0][3]}${hasThreads ? `, thread ${series[0][4]}` : ""}.`
        : "";
    byId("spread-title").replaceChildren(
      element("b", "", nodes[this.chosen][1]),
      this.isInclusive(this.chosen) ? " and what it calls." : "",
      element(
        "span",
        "hint",
        columns[0][3] > 1 ? ` Each bar is the mean of ${columns[0][3]} threads.${largest}` : "",
      ),
      element("span", "full-name", fullNameLine(this.tree, this.chosen).trim()),
    );
    byId("spread").replaceChildren(barChart(bars, this.metric.unit, nodes[this.chosen][2]));
  }
}
