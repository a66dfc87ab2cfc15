// The source of the hot functions. With `waitline view`, also that of the chosen call path.

/**
 * A copy has the date of its copying, which says nothing of a change.
 * @param {SourceData} source
 * @returns {HTMLElement | string}
 */
function sourceRemark(source) {
  if (source.readFrom !== source.file)
    return element(
      "p",
      "hint",
      `This stands in for ${source.file}. Its lines match only if it is the version that was built.`,
    );
  return source.changed
    ? element("p", "advice", "This file has changed since the run, so its lines may not match.")
    : "";
}

/**
 * @param {SourceData} source
 * @param {boolean} isOpen
 * @returns {HTMLElement}
 */
function listingOf(source, isOpen) {
  const most = Math.max(...source.lines.map((line) => line[1]));
  const lines = source.lines.map(([number, seconds, text]) =>
    element(
      "div",
      number === source.marked ? "row marked" : "row",
      ...(most
        ? [
            element("span", "value", seconds ? figure(seconds, "s") : ""),
            meter(seconds / most, "compute"),
          ]
        : []),
      element("span", "line", String(number)),
      element("span", "name", text),
    ),
  );
  const listing = element(
    "details",
    "",
    element(
      "summary",
      "",
      element("b", "", source.name),
      ` ${figure(source.seconds, "s")} `,
      element("span", "place", source.readFrom),
    ),
    source.fullName === source.name ? "" : element("p", "full-name", source.fullName),
    sourceRemark(source),
    element("div", "code scroll", ...lines),
  );
  listing.toggleAttribute("open", isOpen);
  return listing;
}

/** @param {SourceData | null} source */
function showChosenSource(source) {
  const pane = byId("chosen-source");
  if (!source) return pane.replaceChildren(element("p", "absent", "Its source was not found."));
  const basis = source.isSampled
    ? "The lines' times are estimated from samples."
    : "The lines' times are those of their MPI calls; the function's own is in the heading.";
  pane.replaceChildren(listingOf(source, true), element("p", "hint", basis));
  const [code, line] = [".code", ".marked"].map(
    (name) => /** @type {HTMLElement | null} */ (pane.querySelector(name)),
  );
  if (code && line) code.scrollTop = line.offsetTop - code.offsetTop - code.clientHeight / 2;
}

/** @param {Cube} cube */
function showSources(cube) {
  const { sources, missingSources } = report;
  if (report.isLive && sources) {
    const asker = new Asker("source", byId("chosen-source"), 50);
    cube.readers.push(() => {
      asker.cancel();
      if (cube.tree !== report.calls) byId("chosen-source").replaceChildren();
      else asker.ask({ ...windowQuestion(), node: String(cube.chosen) }, showChosenSource);
    });
  }
  if (missingSources) byId("source").append(element("p", "absent", missingSources));
  if (!sources || !sources.length) {
    const reason = sources
      ? "No source was found: the hot functions have no line information, or are a library's."
      : "Left out on request.";
    if (!missingSources) byId("source").append(element("p", "absent", reason));
    return;
  }
  byId("source").append(
    ...sources.map((source, index) => listingOf(source, index === 0)),
    element(
      "p",
      "hint",
      report.samples
        ? "Times are sums over all ranks, estimated from samples."
        : `Times are sums over all ranks. Time per line needs samples${report.isPart ? " of the whole run" : ": use `waitline run`"}.`,
    ),
  );
}
