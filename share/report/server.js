// Questions to `waitline view`.

/** Asks about one topic. It has one question under way at most, and only the last one counts. */
class Asker {
  /**
   * @param {string} topic
   * @param {HTMLElement} section is marked as busy meanwhile
   * @param {number} delay milliseconds to wait for a later question
   */
  constructor(topic, section, delay) {
    this.topic = topic;
    this.section = section;
    this.delay = delay;
    /** @type {[Record<string, string>, (answer: any) => void] | null} */
    this.latest = null;
    this.isUnderWay = false;
    this.timer = 0;
  }

  /**
   * @param {Record<string, string>} question
   * @param {(answer: any) => void} take
   */
  ask(question, take) {
    this.cancel();
    this.latest = [question, take];
    this.section.setAttribute("aria-busy", "true");
    this.timer = setTimeout(() => this.send(), this.delay);
  }

  cancel() {
    clearTimeout(this.timer);
    this.timer = 0;
    this.latest = null;
    this.section.setAttribute("aria-busy", "false");
  }

  async send() {
    const asked = this.latest;
    this.timer = 0;
    if (this.isUnderWay || !asked) return;
    this.isUnderWay = true;
    let answer;
    let trouble = "";
    try {
      const response = await fetch(`${this.topic}?${new URLSearchParams(asked[0])}`);
      if (response.ok) answer = await response.json();
      else trouble = await response.text();
    } catch (error) {
      trouble = "It does not answer. Is it still running, and is the tunnel open?";
    }
    this.isUnderWay = false;
    byId("trouble").textContent = trouble && `waitline view: ${trouble}`;
    byId("trouble").hidden = !trouble;
    if (this.latest !== asked) {
      if (!this.timer) this.send();
    } else if (!trouble) {
      this.cancel();
      asked[1](answer);
    }
  }
}

/** @returns {Record<string, string>} the timeline's window and ranks, where they are not all */
function windowQuestion() {
  return {
    ...(view.isWhole() ? {} : { from: String(view.start), until: String(view.end) }),
    ...(chosenRanks() ? { ranks: chosenRanks() } : {}),
  };
}
