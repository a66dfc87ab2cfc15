// The flame graph, drawn from the top down. Its boxes are buttons, so the keyboard reaches them.

const FLAME_ROW = 22;
const NARROWEST_FLAME = 0.003;

/**
 * @param {TreeData} tree
 * @param {number} chosen the node that takes the whole width
 */
function drawFlames(tree, chosen) {
  const { below, children } = sumUp(tree, metricIn(profileOf(tree), "time"));
  /** @type {HTMLElement[]} */
  const boxes = [];
  let deepest = 0;

  /**
   * @param {number} node
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   */
  const addBox = (node, depth, left, width) => {
    const name = node ? tree.nodes[node][1] : "all";
    const box = element("button", node ? tree.nodes[node][2] : "omp", element("bdi", "", name));
    if (isToldByItsEnd(name)) box.dir = "rtl";
    box.title = `${name}: ${figure(below[node], "s")}, ${figure(below[node] / below[0], "%")}${node ? fullNameLine(tree, node) : ""}`;
    Object.assign(box.style, {
      top: `${depth * FLAME_ROW}px`,
      left: `${100 * left}%`,
      width: `${100 * width}%`,
    });
    box.dataset.node = String(node);
    box.addEventListener("click", () => {
      drawFlames(tree, node);
      /** @type {HTMLElement} */ (byId("flame").querySelector(`[data-node="${node}"]`)).focus();
    });
    boxes.push(box);
    deepest = Math.max(deepest, depth);
  };

  const path = [chosen];
  while (path[0] > 0) path.unshift(tree.nodes[path[0]][0]);
  path.forEach((node, depth) => addBox(node, depth, 0, 1));
  const pending = [[chosen, path.length, 0]];
  for (const [parent, depth, start] of pending) {
    let left = start;
    for (const node of children[parent]) {
      const width = below[node] / below[chosen];
      if (!(width >= NARROWEST_FLAME)) break;
      addBox(node, depth, left, width);
      pending.push([node, depth + 1, left]);
      left += width;
    }
  }
  byId("flames-scope").textContent = tree === report.calls ? profile.scope : "";
  byId("flame").replaceChildren(...boxes);
  byId("flame").style.height = `${(deepest + 1) * FLAME_ROW}px`;
}

function showFlames() {
  const { calls, samples } = report;
  let shown = calls;
  const show = (/** @type {number} */ index) => {
    shown = index && samples ? samples : calls;
    drawFlames(shown, 0);
  };
  profile.readers.push(() => drawFlames(shown, 0));
  if (!samples) return show(0);
  byId("flame-controls").append(
    chooser(
      ["Call paths", "Samples, with libraries"],
      "Source of the flame graph",
      show,
      report.prefersSamples ? 1 : 0,
    ),
  );
}
