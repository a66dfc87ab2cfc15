// Builds the explorer, and links the findings to it.

function start() {
  if (!report.calls.metrics.length) return;
  byId("explorer").hidden = false;
  const cube = new Cube();
  report.findings.forEach((finding, index) =>
    document
      .querySelector(`[data-finding="${index}"]`)
      ?.addEventListener("click", () => cube.showEvidence(finding)),
  );
  showTime();
  showFlames();
  showMessages();
  showFiles();
  showSources();
  showScore();
  const repaint = () => painters.forEach((paint) => paint());
  addEventListener("resize", repaint);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  repaint();
  byId("explorer").dataset.ready = "true";
}

start();
