// The line charts that charts.py describes.
import { escaped } from "dom";
import { offerSaving } from "saving";
import { state, watch } from "state";
import { SYMBOLS, data } from "study";

const DASHES = { solid: "solid", dotted: "dot", dashed: "dash", dashdot: "dashdot", longdash: "longdash" };

function tracesOf(chart) {
  return chart.lines.flatMap((line) => {
    const x = line.layers.map((layer) => (chart.by_depth ? layer / line.layers.at(-1) : layer));
    const common = { x, xaxis: line.panel ? "x2" : "x", name: escaped(line.name), legendgroup: line.name };
    const bound = (y) => ({ ...common, y, mode: "lines", line: { width: 0 }, showlegend: false, hoverinfo: "skip" });
    const curve = {
      ...common, y: line.values, showlegend: line === chart.lines.find(({ name }) => name === line.name), mode: line.shape === null ? "lines" : "lines+markers",
      line: { color: line.colour, dash: DASHES[line.dash], width: 1.8 }, marker: { symbol: SYMBOLS[line.shape], size: 6 },
    };
    return line.low ? [bound(line.low), { ...bound(line.high), fill: "tonexty", fillcolor: `${line.colour}22` }, curve] : [curve];
  });
}

function layoutOf(chart) {
  const title = { text: chart.by_depth ? "Relative depth" : "Layer", standoff: 4 };
  const whole = !chart.by_depth && chart.lines[0].layers.length < 8;
  const xaxis = { title, zeroline: false, fixedrange: true, gridcolor: "#f0f2f4", ...(whole && { dtick: 1 }) };
  const formats = chart.percent ? { tickformat: ".0%", hoverformat: ".1%" } : { hoverformat: ".3f" };
  const heading = (text, i) => ({ text: escaped(text), x: 0.24 + 0.52 * i, y: 1, xref: "paper", yref: "paper", xanchor: "center", yanchor: "bottom", showarrow: false });
  return {
    margin: { l: 54, r: 8, t: chart.panels.length ? 22 : 6, b: 40 }, font: { size: 11 }, showlegend: true,
    dragmode: false, hovermode: "x unified", hoverlabel: { namelength: -1 }, // a swipe must scroll the page
    legend: { orientation: "h", y: -0.2, yanchor: "top", itemwidth: 40, traceorder: "normal" },
    yaxis: { title: { text: chart.axis, standoff: 6 }, range: [...chart.limits], fixedrange: true, zerolinecolor: "#ccc", gridcolor: "#f0f2f4", ...formats },
    xaxis: { ...xaxis, domain: [0, chart.panels.length ? 0.48 : 1] },
    ...(chart.panels.length && { xaxis2: { ...xaxis, title: { ...title }, domain: [0.52, 1] }, annotations: chart.panels.map(heading) }),
  };
}

function tableOf(chart) {
  const rowsOf = (line) => line.layers.map((layer, i) => [chart.panels[line.panel] ?? chart.title, line.name, layer, line.values[i], line.low?.[i], line.high?.[i]]);
  return [["panel", "line", "layer", "value", "low", "high"], ...chart.lines.flatMap(rowsOf)];
}

// A pause between charts lets the page answer the reader while the others are still to come.
export const waiting = new Set();

function drawNext() {
  const [draw] = waiting;
  waiting.delete(draw);
  draw();
  if (waiting.size) setTimeout(drawNext, 10);
}

function drawSoon(draw) {
  if (!waiting.size) setTimeout(drawNext, 10);
  waiting.add(draw);
}

for (const place of document.querySelectorAll("[data-chart]")) {
  const ofStudy = data.charts[place.id];
  const current = () => ofStudy ?? state.view.charts[place.id];
  const draw = () => {
    place.parentNode.hidden = !current();
    if (!current()) return;
    place.previousSibling.textContent = current().title;
    Plotly.react(place, tracesOf(current()), layoutOf(current()), { responsive: true, displayModeBar: false });
  };
  watch(ofStudy ? [] : ["view"], () => drawSoon(draw));
  offerSaving(place.id, {
    table: () => tableOf(current()),
    picture: () => {
      const chart = current();
      const bands = chart.lines.some((line) => line.low) ? ` Bands are ${data.confidence} intervals.` : "";
      const subtitle = `Study “${data.study}”${chart.panels.length ? "" : `; ${state.view.name}`}.${bands}`;
      return { title: chart.title, subtitle, traces: tracesOf(chart), layout: { ...layoutOf(chart), legend: { itemwidth: 40, traceorder: "normal" } } };
    },
  });
}
