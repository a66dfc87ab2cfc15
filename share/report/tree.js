// Three linked panes: a metric, the call tree, and one call path's spread over ranks and threads.

const MOST_TREE_ROWS = 1500;

class Cube {
  constructor() {
    this.tree = report.calls;
    this.metric = profile.calls.metrics[0];
    this.sums = sumUp(this.tree, this.metric);
    /** @type {Set<number>} */
    this.open = new Set();
    /** @type {Set<number>} */
    this.matches = new Set();
    /** @type {number[]} */
    this.visible = [];
    this.chosen = 0;
    /** @type {(() => void)[]} */
    this.readers = [];
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    this.search.addEventListener("input", () => setState({ search: this.search.value }, true));
    this.search.addEventListener("keydown", (event) => this.enterMatches(event));
    byId("tree").addEventListener("keydown", (event) => this.press(event));
    const names = report.calls.profile.metrics.map((metric) => metric.name);
    if (report.samples) names.splice(report.prefersSamples ? 0 : names.length, 0, "sampled");
    this.buttons = names.map((name) => this.addButton(name));
    watch(["metric", "node", "search"], () => this.follow());
    profile.readers.push(() => this.follow());
  }

  /**
   * @param {string} name
   * @returns {HTMLButtonElement}
   */
  addButton(name) {
    const button = /** @type {HTMLButtonElement} */ (element("button", "row"));
    button.dataset.metric = name;
    button.addEventListener("click", () =>
      setState({ metric: name, node: keysOf(this.tree)[this.chosen] }),
    );
    byId("metrics").append(button);
    return button;
  }

  /**
   * @param {string} name
   * @returns {[TreeData, MetricData]}
   */
  valuesOf(name) {
    return name === "sampled" && report.samples
      ? [report.samples, metricIn(report.samples.profile, "time")]
      : [report.calls, metricIn(profile.calls, name)];
  }

  /** @returns {string} the name of the metric that is shown */
  drawButtons() {
    const names = this.buttons.map((button) => button.dataset.metric ?? "");
    const isAbsent = (/** @type {string} */ name) =>
      name === "sampled"
        ? profile.scope !== ""
        : profile.hasSpan && !this.valuesOf(name)[1].hasWindows;
    const shown = [state.metric, ...names].find((name) => names.includes(name) && !isAbsent(name));
    this.buttons.forEach((button, index) => {
      const name = names[index];
      const [, metric] = this.valuesOf(name);
      const sum = metric.series.reduce((total, series) => total + series[1], 0);
      button.disabled = isAbsent(name);
      button.replaceChildren(
        element("span", "name", name === "sampled" ? "sampled time, with libraries" : metric.words),
        element("span", "value", button.disabled ? "–" : figure(sum, metric.unit)),
      );
      button.title = button.disabled
        ? "Kept only for the whole run"
        : name === "sampled"
          ? "Estimated from samples"
          : `${metric.words} (${name})`;
      button.dataset.value = button.disabled ? "" : String(sum);
      button.setAttribute("aria-pressed", String(name === shown));
    });
    return shown ?? "time";
  }

  /** @returns {number} the state's node, or else the one that has most */
  findChosen() {
    const other = this.tree === report.calls ? report.samples : report.calls;
    const namesake = other ? keysOf(other).indexOf(state.node) : -1;
    let node = keysOf(this.tree).indexOf(state.node);
    if (node < 0 && other && namesake > 0) {
      const name = fullNameOf(other, namesake);
      const alike = this.tree.nodes.flatMap((_, at) =>
        fullNameOf(this.tree, at) === name ? [at] : [],
      );
      node =
        alike.sort((first, second) => this.sums.below[second] - this.sums.below[first])[0] ?? -1;
    }
    if (node >= 0) return node;
    const placed = this.sums.own.map((value, at) =>
      this.tree.nodes[at][2] === "tool" ? 0 : value,
    );
    return placed.indexOf(placed.reduce((most, value) => Math.max(most, value)));
  }

  follow() {
    const [tree, metric] = this.valuesOf(this.drawButtons());
    const before = tree === this.tree && this.visible.length ? this.chosen : -1;
    if (tree !== this.tree) this.open.clear();
    Object.assign(this, { tree, metric, sums: sumUp(tree, metric) });
    this.chosen = this.findChosen();
    if (this.chosen !== before) {
      this.reveal(this.chosen);
      this.open.add(this.chosen);
    }
    if (this.search.value !== state.search) this.search.value = state.search;
    this.find();
    this.draw();
    const [row, pane] = [this.chosenRow(), byId("tree")];
    const top = row ? row.offsetTop - pane.offsetTop - pane.scrollTop : 0;
    if (top < 0 || top > pane.clientHeight - 20) pane.scrollTop += top - pane.clientHeight / 2;
    for (const read of this.readers) read();
  }

  /** @param {number} node */
  reveal(node) {
    for (let above = this.tree.nodes[node][0]; above > 0; above = this.tree.nodes[above][0])
      this.open.add(above);
  }

  // The way to a match opens only when it becomes one, so that it can be closed again.
  find() {
    const wanted = state.search.trim().toLowerCase();
    const fits = this.tree.fullNames.map((name) => wanted && name.toLowerCase().includes(wanted));
    const before = this.matches;
    this.matches = new Set();
    this.tree.nodes.forEach(([, name, , , fullName], node) => {
      if (!wanted || !(fits[fullName] || name.toLowerCase().includes(wanted))) return;
      this.matches.add(node);
      if (!before.has(node)) this.reveal(node);
    });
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
    const key = keysOf(this.tree)[node];
    this.chosen = node;
    if (opens) this.open.add(node);
    else this.open.delete(node);
    if (key === state.node) this.draw();
    else setState({ node: key }, true);
    this.chosenRow()?.focus();
  }

  /** @param {KeyboardEvent} event in the search field */
  enterMatches(event) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    for (const node of this.matches) this.reveal(node);
    this.draw();
    const first = this.visible.find((node) => this.matches.has(node)) ?? this.visible[0];
    if (first !== undefined) this.act(first, event.key === "Enter" || this.open.has(first));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const node = Number(/** @type {HTMLElement} */ (event.target).dataset.node ?? this.chosen);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key] || 0;
    const parent = this.tree.nodes[node][0];
    const next = step ? (this.visible[this.visible.indexOf(node) + step] ?? node) : node;
    if (event.altKey) return;
    if (step) this.act(next, this.open.has(next));
    else if (event.key === "ArrowRight") this.act(node, true);
    else if (event.key === "ArrowLeft")
      this.act(this.open.has(node) || parent <= 0 ? node : parent, false);
    else if (event.key === "Enter" || event.key === " ") this.act(node, !this.open.has(node));
    else if (event.key === "Escape" || event.key === "/") this.search.focus();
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
   * @returns {number}
   */
  valueOf(node) {
    return (this.isInclusive(node) ? this.sums.below : this.sums.own)[node];
  }

  /**
   * @param {number} node
   * @param {number} depth
   * @returns {HTMLElement}
   */
  rowOf(node, depth) {
    const [, name, type, place] = this.tree.nodes[node];
    const value = this.valueOf(node);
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
    Object.assign(row.dataset, { node, path: pathOf(this.tree, node), value });
    row.addEventListener("click", (event) =>
      this.act(node, this.open.has(node) !== (event.target === twisty || node === this.chosen)),
    );
    return row;
  }

  draw() {
    const isSearching = state.search.trim() !== "";
    const leadsToMatch = new Set(this.matches);
    for (const node of leadsToMatch) leadsToMatch.add(Math.max(this.tree.nodes[node][0], 0));
    /** @type {[number, number, boolean][]} each a node, its depth, and whether all is shown */
    const pending = [...this.sums.children[0], ...(this.sums.own[0] > 0 ? [0] : [])]
      .reverse()
      .map((node) => [node, 0, !isSearching]);
    const rows = [];
    this.visible = [];
    for (let next; rows.length < MOST_TREE_ROWS && (next = pending.pop());) {
      const [node, depth, showsAll] = next;
      if (!showsAll && !(node === 0 ? this.matches : leadsToMatch).has(node)) continue;
      rows.push(this.rowOf(node, depth));
      this.visible.push(node);
      if (node > 0 && this.open.has(node))
        for (const child of [...this.sums.children[node]].reverse())
          pending.push([child, depth + 1, showsAll || this.matches.has(node)]);
    }
    if (rows.length && !this.visible.includes(this.chosen)) rows[0].tabIndex = 0;
    const hadFocus = byId("tree").contains(document.activeElement);
    byId("tree").replaceChildren(...rows);
    if (hadFocus) (this.chosenRow() ?? rows[0])?.focus({ preventScroll: true });
    this.explain(isSearching, pending.length > 0);
    const { tree, metric, chosen } = this;
    drawSpread(tree, metric, chosen, this.isInclusive(chosen), this.valueOf(chosen));
  }

  /**
   * @param {boolean} isSearching
   * @param {boolean} isCut
   */
  explain(isSearching, isCut) {
    const { pruned, cutNames } = this.tree;
    const more = report.isLive ? "" : "; `waitline view` has more";
    byId("calls-scope").textContent = profile.scope;
    byId("tree-hint").textContent = [
      isSearching
        ? `Call paths that match: ${this.matches.size}. Enter opens the first.`
        : "Values are sums over ranks and threads. A closed row includes what it calls.",
      isSearching && cutNames ? `${figure(cutNames, "")} long names are cut${more}.` : "",
      report.hasEstimates || this.tree === report.samples
        ? "The functions' times are estimated from samples."
        : "",
      isCut ? `Only the first ${MOST_TREE_ROWS} rows are shown.` : "",
      pruned ? `${figure(pruned, "")} small call paths count as their callers${more}.` : "",
    ].join(" ");
  }
}
