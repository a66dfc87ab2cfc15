// The explorer's state lives in the address, so it survives a reload, going back, and being sent.

/** @type {State} */
const BLANK_STATE = { at: "", metric: "", node: "", search: "", time: "", ranks: "", mark: "" };
const STATE_KEYS = /** @type {(keyof State)[]} */ (Object.keys(BLANK_STATE));

/** Changes that follow each other more closely than this are one step in the history. */
const GESTURE_MILLISECONDS = 700;
const SETTLING_MILLISECONDS = 100;

const state = { ...BLANK_STATE };

/** @type {[(keyof State)[], () => void][]} */
const watchers = [];
const gesture = { keys: "", time: 0, timer: 0 };

/**
 * @param {(keyof State)[]} keys
 * @param {() => void} react is called at the start, and when one of the keys has changed
 */
function watch(keys, react) {
  watchers.push([keys, react]);
}

/**
 * @param {Partial<State>} change
 * @returns {string}
 */
function addressOf(change) {
  const entries = Object.entries({ ...state, ...change }).filter((entry) => entry[1]);
  return `#${new URLSearchParams(entries)}`;
}

/**
 * @param {Partial<State>} change
 * @param {boolean} [isFirst]
 */
function applyState(change, isFirst) {
  const changed = STATE_KEYS.filter((key) => key in change && change[key] !== state[key]);
  Object.assign(state, change);
  for (const [keys, react] of watchers)
    if (isFirst || keys.some((key) => changed.includes(key))) react();
}

// Browsers limit how often the history may be written, so a drag writes it when it pauses.
function settleGesture() {
  if (gesture.timer) history.replaceState(null, "", addressOf({}));
  clearTimeout(gesture.timer);
  gesture.timer = 0;
}

/**
 * @param {Partial<State>} change
 * @param {boolean} [isGesture] whether more like it may follow at once
 */
function setState(change, isGesture) {
  if (addressOf(change) === addressOf({})) return;
  const keys = isGesture ? Object.keys(change).join() : "";
  if (keys && keys === gesture.keys && performance.now() - gesture.time < GESTURE_MILLISECONDS) {
    clearTimeout(gesture.timer);
    gesture.timer = setTimeout(settleGesture, SETTLING_MILLISECONDS);
  } else {
    settleGesture();
    history.pushState(null, "", addressOf(change));
  }
  Object.assign(gesture, { keys, time: performance.now() });
  applyState(change);
}

/** @param {boolean} isFirst */
function readAddress(isFirst) {
  clearTimeout(gesture.timer);
  Object.assign(gesture, { keys: "", timer: 0 });
  const given = new URLSearchParams(location.hash.slice(1));
  applyState(Object.fromEntries(STATE_KEYS.map((key) => [key, given.get(key) ?? ""])), isFirst);
  if (isFirst && state.at) document.getElementById(state.at)?.scrollIntoView();
}

/**
 * Makes a link change the state. Its address is kept fresh for those who copy it.
 * @param {HTMLElement} link
 * @param {() => Partial<State>} change
 * @returns {HTMLElement} the link
 */
function linkToState(link, change) {
  const refresh = () => link.setAttribute("href", addressOf(change()));
  if (!link.hasAttribute("href")) link.setAttribute("href", "#");
  for (const name of ["pointerenter", "focus"]) link.addEventListener(name, refresh);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    setState(change());
    document.getElementById(state.at)?.scrollIntoView();
  });
  return link;
}

/**
 * @param {string} text numbers with hyphens between them
 * @returns {number[]} none if it is anything else
 */
function numbersIn(text) {
  return /^\d{1,18}(-\d{1,18})*$/.test(text) ? text.split("-").map(Number) : [];
}

/**
 * @param {string} list such as "0,8-15"
 * @returns {((rank: number) => boolean) | null} null if it is no such list
 */
function rankTest(list) {
  if (!/^(\d{1,8}(-\d{1,8})?(,\d{1,8}(-\d{1,8})?)*)?$/.test(list)) return null;
  const ranges = list ? list.split(",").map(numbersIn) : [[0, Infinity]];
  if (ranges.some(([first, last]) => last < first)) return null;
  return (rank) => ranges.some(([first, last]) => rank >= first && rank <= (last ?? first));
}

/** @returns {string} the state's list of ranks, if it is one */
function chosenRanks() {
  return rankTest(state.ranks) ? state.ranks : "";
}
