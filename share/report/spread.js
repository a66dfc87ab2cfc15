// How one call path's value is spread over the ranks and threads, and where it is longest.

/**
 * @param {ColumnData[]} columns
 * @param {number[]} sums
 * @returns {[string, number][]}
 */
function spreadBars(columns, sums) {
  const hasThreads = columns.some((column) => column[1] > 0);
  return columns.map(([rank, thread, lastRank, count], index) => [
    count === 1
      ? `rank ${rank}${hasThreads ? `, thread ${thread}` : ""}`
      : lastRank > rank
        ? `ranks ${rank}–${lastRank}`
        : `rank ${rank}, from ${thread}`,
    sums[index] / count,
  ]);
}

/**
 * @param {number} node
 * @param {boolean} isInclusive
 * @returns {(HTMLElement | string)[]} links to its longest wait and its longest piece of work
 */
function longestLinks(node, isInclusive) {
  const counted = new Set([node]);
  if (isInclusive)
    report.calls.nodes.forEach(([parent], each) => counted.has(parent) && counted.add(each));
  /** @type {[string, MomentData[]][]} */
  const kinds = [
    ["wait", report.timeline?.longestWaits ?? []],
    ["stretch of work", report.timeline?.longestPieces ?? []],
  ];
  return kinds.flatMap(([words, moments]) => {
    const [longest] = moments
      .filter((moment) => counted.has(moment[4]))
      .sort((first, second) => second[1] - second[0] - (first[1] - first[0]));
    if (!longest) return [];
    const link = linkToState(element("a", "", momentText(longest)), () => momentState(longest));
    return [element("p", "hint", `Longest ${words}${profile.scope && " of the run"}: `, link)];
  });
}

/**
 * @param {TreeData} tree
 * @param {MetricData} metric
 * @param {number} node
 * @param {boolean} isInclusive
 * @param {number} sum
 */
function drawSpread(tree, metric, node, isInclusive, sum) {
  const { columns } = profileOf(tree);
  const series = metric.series.find((each) => each[0] === node);
  const spread = (isInclusive ? series?.[3] : null) ?? series?.[2];
  const [most, rank, thread, sums] = spread ?? [0, 0, 0, columns.map(() => 0)];
  const threads = columns.reduce((count, column) => count + column[3], 0);
  const remarks = [
    most && threads > 1
      ? `The most is ${figure(most, metric.unit)}, on ${threadText([rank, thread])}; the mean is ${figure(sum / threads, metric.unit)}.`
      : "",
    !sums
      ? "Only larger call paths have bars."
      : columns[0]?.[3] > 1
        ? `Each bar is the mean of ${columns[0][3]} threads.`
        : "",
  ];
  byId("spread-title").replaceChildren(
    element("b", "", tree.nodes[node][1]),
    isInclusive ? " and what it calls. " : " ",
    element("span", "hint", remarks.join(" ")),
    element("span", "full-name", fullNameLine(tree, node).trim()),
  );
  Object.assign(byId("spread-title").dataset, { most, rank, thread });
  byId("spread").replaceChildren(
    sums ? barChart(spreadBars(columns, sums), metric.unit, tree.nodes[node][2]) : "",
  );
  byId("longest").replaceChildren(
    ...(tree === report.calls ? longestLinks(node, isInclusive) : []),
  );
}
