// The values that the call tree and the flame graph show. With `waitline view` they follow the
// timeline's window and ranks.

const PROFILE_DELAY = 250;

/** @type {Map<TreeData, string[]>} */
const keysByTree = new Map();

const profile = {
  /** Of the recorded calls; the samples' are always of the whole run. */
  calls: report.calls.profile,
  /** Empty for the whole run. */
  scope: "",
  hasSpan: false,
  /** @type {(() => void)[]} */
  readers: [],
};

/**
 * @param {TreeData} tree
 * @returns {ProfileData}
 */
function profileOf(tree) {
  return tree === report.calls ? profile.calls : tree.profile;
}

/**
 * @param {TreeData} tree
 * @returns {string[]} by node: a hash of its path, which is the same in every page of the run
 */
function keysOf(tree) {
  const keys = keysByTree.get(tree) ?? [];
  keysByTree.set(tree, keys);
  const taken = new Set();
  for (const [parent, , , place, fullName] of tree.nodes.slice(keys.length)) {
    let hash = 0x811c9dc5;
    for (const letter of `${keys[parent] ?? ""}/${tree.fullNames[fullName]}/${place}`)
      hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
    while (taken.has(hash)) hash++;
    taken.add(hash);
    keys.push((hash >>> 0).toString(36));
  }
  return keys;
}

/**
 * @param {number} node of the recorded calls
 * @returns {Partial<State>} that chooses it
 */
function callState(node) {
  const isSampled = state.metric ? state.metric === "sampled" : report.prefersSamples;
  return { node: keysOf(report.calls)[node], search: "", ...(isSampled ? { metric: "time" } : {}) };
}

/**
 * A metric's values by node, without and with what each node calls, and the children by size.
 * @param {TreeData} tree
 * @param {MetricData} metric
 * @returns {{own: Float64Array, below: Float64Array, children: number[][]}}
 */
function sumUp(tree, metric) {
  const own = new Float64Array(tree.nodes.length);
  for (const [node, sum] of metric.series) own[node] = sum;
  const below = own.slice();
  const children = tree.nodes.map(() => /** @type {number[]} */ ([]));
  for (let node = tree.nodes.length - 1; node > 0; node--) {
    below[tree.nodes[node][0]] += below[node];
    children[tree.nodes[node][0]].push(node);
  }
  for (const list of children)
    list.sort((first, second) => below[second] - below[first] || first - second);
  return { own, below, children };
}

/**
 * @param {ProfileData} values
 * @param {string} name
 * @returns {MetricData} with no series if it has no value
 */
function metricIn(values, name) {
  const isNamed = (/** @type {MetricData} */ metric) => metric.name === name;
  const model = report.calls.profile.metrics.find(isNamed) ?? report.calls.profile.metrics[0];
  return values.metrics.find(isNamed) ?? { ...model, series: [] };
}

function followWindow() {
  const asker = new Asker("profile", byId("calls"), PROFILE_DELAY);
  const take = (/** @type {ProfileData} */ calls, /** @type {string} */ scope) => {
    if (calls === profile.calls) return;
    Object.assign(profile, { calls, scope, hasSpan: !view.isWhole() });
    for (const read of profile.readers) read();
  };
  watch(["time", "ranks"], () => {
    const scope = [
      view.isWhole() ? "" : spanText(view.start, view.end),
      chosenRanks() && `${/^\d+$/.test(chosenRanks()) ? "rank" : "ranks"} ${chosenRanks()}`,
    ].filter(Boolean);
    asker.cancel();
    if (scope.length) asker.ask(windowQuestion(), (calls) => take(calls, scope.join(", ")));
    else take(report.calls.profile, "");
  });
}
