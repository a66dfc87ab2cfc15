// The ways into the timeline: from a finding, a long wait, a call path or a step.

const MOST_READABLE_ROWS = 32;

/**
 * @param {ThreadData} thread
 * @returns {string}
 */
function threadText([rank, thread, stream]) {
  if (stream) return `rank ${rank}, ${stream}`;
  return thread ? `rank ${rank}, thread ${thread}` : `rank ${rank}`;
}

/**
 * Among many rows those of a moment would be too thin to read.
 * @param {ThreadData[]} threads
 * @returns {string} a list of ranks that shows them
 */
function ranksShowing(threads) {
  const wanted = threads.map(([rank]) => rank);
  const rows = report.timeline?.scenes[0].rows ?? [];
  if (!wanted.length || (chosenRanks() && wanted.every(rankTest(chosenRanks()) ?? Boolean)))
    return chosenRanks();
  const isDrawn = (/** @type {number} */ rank) => rows.some((row) => row.thread[0] === rank);
  if (rows.length <= MOST_READABLE_ROWS && wanted.every(isDrawn)) return "";
  const neighbours = wanted
    .flatMap((rank) => [rank - 1, rank + 1])
    .filter((rank) => (report.isLive ? rank >= 0 && rank < report.ranks : isDrawn(rank)));
  return [...new Set([...wanted, ...neighbours])].sort((first, second) => first - second).join();
}

/**
 * @param {MomentData} moment
 * @returns {Partial<State>} that shows it in the middle of the timeline
 */
function momentState([from, until, thread, peer]) {
  return {
    at: "time",
    time: windowText(from - (until - from) / 2, 2 * (until - from)),
    mark: [from, until, ...(thread ?? []).slice(0, 2)].join("-"),
    ranks: ranksShowing([thread, peer].flatMap((each) => (each ? [each] : []))),
  };
}

/**
 * @param {MomentData} moment
 * @returns {string} such as "2.1 ms from 0.830 s, on rank 0, for rank 1"
 */
function momentText([from, until, thread, peer]) {
  const waiter = thread ? `, on ${threadText(thread)}` : "";
  return `${figure((until - from) / 1e9, "s")} at ${figure(from / 1e9, "s")}${waiter}${peer ? `, for ${threadText(peer)}` : ""}`;
}

/** @param {TimelineData} timeline */
function showLongWaits(timeline) {
  const items = timeline.longWaits.map((wait) =>
    element(
      "li",
      "",
      linkToState(element("a", "", momentText(wait)), () => ({
        ...callState(wait[4]),
        ...momentState(wait),
      })),
      ` ${timeline.metricWords[wait[5]]}, in ${placedPathOf(report.calls, wait[4])}`,
    ),
  );
  byId("long-waits").hidden = !items.length;
  byId("long-waits").append(element("ol", "", ...items));
}

function linkFindings() {
  report.findings.forEach(({ node, metric, moment }, index) => {
    const link = /** @type {HTMLElement | null} */ (
      document.querySelector(`[data-finding="${index}"]`)
    );
    if (!link) return;
    const evidence = { metric, node: keysOf(report.calls)[node], search: "" };
    // With `waitline view` the call tree follows the window, and a finding is of the whole run.
    const whole = report.isLive ? { time: "", ranks: "", mark: "" } : {};
    linkToState(link, () => ({ at: "calls", ...evidence, ...whole }));
    if (!moment) return;
    const second = element("a", "", moment[5] ? "Its longest wait" : "In the timeline");
    second.dataset.moment = String(index);
    second.title = momentText(moment);
    link.after(
      " · ",
      linkToState(second, () => ({ ...evidence, ...momentState(moment) })),
    );
  });
}
