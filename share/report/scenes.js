// The timeline's data. A scene has some rows over a span of time; finer ones lie over coarser ones.

/** The analyzer knows this order. */
const COLOURS = ["compute", "mpi", "waiting", "critical", "omp", "io", "tool", "idle"];
const [WAITING, CRITICAL, IDLE] = ["waiting", "critical", "idle"].map((name) =>
  COLOURS.indexOf(name),
);

/**
 * @param {number} code of a segment
 * @param {Float32Array} shares gets each colour's part of it
 */
function readShares(code, shares) {
  shares.fill(0);
  if (code >= 0) {
    shares[code & 7] = 1;
    shares[CRITICAL] = (code >> 3) & 1;
    return;
  }
  let busy = 0;
  for (let colour = 0, rest = -1 - code; rest > 0; colour++, rest = Math.floor(rest / 101)) {
    shares[colour] = (rest % 101) / 100;
    busy += colour === CRITICAL ? 0 : shares[colour];
  }
  // Each share was rounded.
  shares[IDLE] = busy < 0.98 ? 1 - busy : 0;
}

class Scene {
  /** @param {SceneData} data */
  constructor(data) {
    this.data = data;
    this.rows = new Map(
      data.rows.map(({ id, start, segments }) => {
        const starts = new Float64Array(segments.length / 3 + 1).fill(start);
        for (let index = 1; index < starts.length; index++)
          starts[index] = starts[index - 1] + segments[3 * index - 3];
        return [id, { starts, segments }];
      }),
    );
  }

  /**
   * Goes through a row's segments that touch a span.
   * @param {number} id
   * @param {number} from
   * @param {number} until
   * @param {(start: number, end: number, node: number, code: number) => void} take
   */
  visit(id, from, until, take) {
    const { starts, segments } = this.rows.get(id) ?? { starts: [], segments: [] };
    let low = 0;
    for (let high = starts.length - 1; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (starts[middle] <= from) low = middle;
      else high = middle;
    }
    for (let index = low; index + 1 < starts.length && starts[index] < until; index++)
      if (starts[index + 1] > from)
        take(starts[index], starts[index + 1], segments[3 * index + 1], segments[3 * index + 2]);
  }
}

/** @typedef {{scene: Scene, from: number, until: number}} Layer */

/** The scenes at hand. With `waitline view`, it asks for those of the window and the ranks. */
class Scenery {
  /**
   * @param {TimelineData} data
   * @param {() => void} redraw is called when a scene has come
   */
  constructor(data, redraw) {
    this.first = new Scene(data.scenes[0]);
    this.whole = this.first;
    this.ranks = "";
    this.details = data.scenes.slice(1).map((scene) => new Scene(scene));
    this.redraw = redraw;
    this.asker = new Asker("scene", byId("time"), 0);
  }

  /** @param {number} pixels */
  follow(pixels) {
    if (!report.isLive) return;
    const ranks = chosenRanks();
    const question = { ranks, pixels: String(Math.max(1, Math.min(pixels, 1 << 14))) };
    const take = (/** @type {Scene} */ whole) => {
      Object.assign(this, { whole, ranks, details: [] });
      this.follow(pixels);
      this.redraw();
    };
    if (ranks !== this.ranks && !ranks) take(this.first);
    else if (ranks !== this.ranks) this.asker.ask(question, (scene) => take(new Scene(scene)));
    else if (view.isWhole() || (!this.whole.data.resolution && this.whole.data.arrows))
      this.asker.cancel();
    else
      this.asker.ask({ ...question, ...windowQuestion() }, (scene) => {
        this.details = [...this.details.slice(-2), new Scene(scene)];
        this.redraw();
      });
  }

  /** @returns {RowData[]} */
  rows() {
    const isChosen = rankTest(chosenRanks()) ?? (() => true);
    return this.whole.data.rows.filter((row) => isChosen(row.thread[0]));
  }

  /** @returns {Layer[]} the window's parts, each with the finest scene that has it */
  layers() {
    const scenes = [...this.details, this.whole].sort(
      ({ data: first }, { data: second }) =>
        first.resolution - second.resolution || Number(!first.arrows) - Number(!second.arrows),
    );
    const layers = [];
    let gaps = [[view.start, view.end]];
    for (const scene of scenes) {
      const { from, until } = scene.data;
      for (const [start, end] of gaps)
        if (start < until && end > from)
          layers.push({ scene, from: Math.max(start, from), until: Math.min(end, until) });
      gaps = gaps
        .flatMap(([start, end]) => [
          [start, Math.min(end, from)],
          [Math.max(start, until), end],
        ])
        .filter(([start, end]) => start < end);
    }
    return layers.sort((first, second) => first.from - second.from);
  }

  /**
   * @param {Set<number>} ids of the rows
   * @returns {{arrows: number[][], isWhole: boolean}} those that are known in the window, but for
   *   scenes that are too narrow to show them
   */
  arrows(ids) {
    const scenes = [this.whole, ...this.details]
      .map((scene) => scene.data)
      .filter(
        ({ arrows, from, until }) =>
          arrows &&
          Math.min(until, view.end) - Math.max(from, view.start) > (view.end - view.start) / 20,
      );
    const cover = scenes.find((scene) => scene.from <= view.start && scene.until >= view.end);
    const arrows = [];
    /** @type {SceneData[]} */
    const done = [];
    for (const scene of cover ? [cover] : scenes) {
      const all = scene.arrows ?? [];
      for (let at = 0; at < all.length; at += 4) {
        const [start, end] = [Math.min, Math.max].map((pick) =>
          pick(all[at], all[at] + all[at + 1]),
        );
        if (start >= view.end || end < view.start) continue;
        const isNew = !done.some((other) => start < other.until && end >= other.from);
        if (isNew && ids.has(all[at + 2]) && ids.has(all[at + 3]))
          arrows.push(all.slice(at, at + 4));
      }
      done.push(scene);
    }
    return { arrows, isWhole: Boolean(cover) };
  }
}
