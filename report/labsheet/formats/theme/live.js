// Charts and framed outputs. A chart's library is large, so it is loaded as the chart comes near.

(() => {
  const scripts = {};
  const load = (src) =>
    (scripts[src] ??= new Promise((onload, onerror) =>
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
    ));

  async function draw(holder) {
    const { kind, chart, script, failed } = holder.dataset;
    const target = holder.appendChild(document.createElement("div"));
    try {
      await load(script);
      if (kind === "plotly") {
        const config = { responsive: true, displaylogo: false };
        await Plotly.newPlot(target, { ...JSON.parse(chart), config });
      } else {
        target.style.width = "100%";
        await vegaEmbed(target, JSON.parse(chart), { mode: kind, actions: false, renderer: "svg" });
      }
    } catch (fault) {
      target.textContent = `${failed} ${holder.getAttribute("aria-label")}`;
      console.error(fault);
    }
  }

  // In a closed solution a chart has no width yet, and does not count as near.
  const waiting = new Set(document.querySelectorAll(".ls-chart"));
  const drawOnce = (holder) => waiting.delete(holder) && draw(holder);
  const watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && drawOnce(entry.target)),
    { rootMargin: "1500px" },
  );
  waiting.forEach((holder) => watcher.observe(holder));

  const frames = document.querySelectorAll(".ls-html iframe[srcdoc]");
  frames.forEach((frame) => frame.contentWindow?.postMessage("measure", "*")); // If it spoke first.
  addEventListener("message", ({ source, data }) => {
    for (const frame of frames) {
      // A page that fills whatever window it has, such as a map, reports no height.
      if (frame.contentWindow === source) frame.height = Math.min(+data?.height || 400, 2000);
    }
  });
})();
