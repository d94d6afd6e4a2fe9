// Draws each figure that the `chart` template tag embeds, and fetches Plotly only on pages that have one.
"use strict";

const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true, showTips: false };
const NARROW = 560;
const plotlySource = document.currentScript.dataset.plotly;
let plotly;

function loadPlotly() {
  plotly ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src: plotlySource, onload, onerror })),
  );
  return plotly;
}

// A point whose customdata is an address on this server leads there.
function addressOf(event) {
  const address = event.points[0].customdata;
  return typeof address === "string" && /^(\/(?!\/)|\?)/.test(address) ? address : null;
}

async function draw(plot) {
  const { data, layout } = JSON.parse(plot.parentElement.querySelector("script").textContent);
  // layout.meta.narrow holds the parts of the layout that differ on a phone.
  if (plot.clientWidth < NARROW) Object.assign(layout, layout.meta?.narrow);
  plot.style.height = `${layout.height}px`;
  await loadPlotly();
  await Plotly.newPlot(plot, data, layout, CONFIG);
  plot.on("plotly_click", (event) => addressOf(event) && window.location.assign(addressOf(event)));
  plot.on("plotly_hover", (event) => plot.classList.toggle("leads-on", Boolean(addressOf(event))));
  plot.on("plotly_unhover", () => plot.classList.remove("leads-on"));
  plot.dataset.drawn = "";
}

document.addEventListener("htmx:load", (event) => event.target.querySelectorAll(".chart-plot").forEach(draw));
document.addEventListener("htmx:beforeCleanupElement", (event) => {
  if (event.target.matches?.(".chart-plot[data-drawn]")) Plotly.purge(event.target);
});

// Paper is narrower than the screen, and the browser lays it out only after this event.
const PAPER_WIDTH = 660;
window.addEventListener("beforeprint", () => {
  for (const plot of document.querySelectorAll(".chart-plot[data-drawn]")) {
    Plotly.relayout(plot, { width: plot.closest(".print-halves") ? PAPER_WIDTH / 2 - 10 : PAPER_WIDTH });
  }
});
window.addEventListener("afterprint", () => {
  for (const plot of document.querySelectorAll(".chart-plot[data-drawn]")) Plotly.relayout(plot, { width: null, autosize: true });
});
