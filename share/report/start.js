// Builds the explorer, and brings it to the state that the address holds.

function start() {
  if (!report.calls.profile.metrics.length) return;
  byId("explorer").hidden = false;
  startAxis();
  showTime();
  showSteps();
  const cube = new Cube();
  if (report.isLive && report.timeline) followWindow();
  linkFindings();
  showFlames();
  showMessages();
  showFiles();
  showSources(cube);
  showScore();
  document.querySelectorAll("nav a").forEach((link) => {
    const at = link.getAttribute("href")?.slice(1);
    linkToState(/** @type {HTMLElement} */ (link), () => ({ at }));
  });
  const repaint = () => painters.forEach((paint) => paint());
  addEventListener("resize", repaint);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  addEventListener("popstate", () => readAddress(false));
  readAddress(true);
  byId("explorer").dataset.ready = "true";
}

start();
