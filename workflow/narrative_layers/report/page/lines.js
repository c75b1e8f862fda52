// The line charts that figures/charts.py describes.
import { escaped } from "dom";
import { offerSaving } from "saving";
import { state, update, watch } from "state";
import { SYMBOLS, data } from "study";

const DASHES = { solid: "solid", dotted: "dot", dashed: "dash", dashdot: "dashdot" };

function tracesOf(lines) {
  return lines.flatMap((line) => {
    const common = { x: line.x, name: escaped(line.name), meta: line.name, legendgroup: line.name, visible: state.hiddenLines.has(line.name) ? "legendonly" : true };
    const alone = line.x.length === 1; // a line or a band through one point would not show
    const marker = line.shape === null ? { symbol: "line-ew-open", size: 30 } : { symbol: SYMBOLS[line.shape], size: 6 };
    const curve = { ...common, y: line.y, marker, mode: line.shape === null && !alone ? "lines" : "lines+markers", line: { color: line.colour, dash: DASHES[line.dash], width: 1.8 } };
    if (!line.low) return [curve];
    if (alone) return [{ ...curve, error_y: { array: [line.high[0] - line.y[0]], arrayminus: [line.y[0] - line.low[0]], visible: line.low[0] !== null } }];
    const bound = (y) => ({ ...common, y, mode: "lines", line: { width: 0 }, showlegend: false, hoverinfo: "skip" });
    return [bound(line.low), { ...bound(line.high), fill: "tonexty", fillcolor: `${line.colour}22` }, curve];
  });
}

/** The y axis is the same in every view, so that changing the view shows what changes. */
function layoutOf(id) {
  const chart = state.view.charts[id];
  const lines = data.views.flatMap((view) => view.charts[id]?.lines ?? []);
  const values = [0, ...lines.flatMap((line) => [...line.y, ...(line.low ?? []), ...(line.high ?? [])])];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const room = 0.05 * (high - low) || 0.05;
  const ticks = chart.lines[0].x.length < 8 && { tickvals: chart.lines[0].x, tickformat: ".3~r" };
  return {
    margin: { l: 54, r: 8, t: 6, b: 40 }, font: { size: 11 }, showlegend: true,
    dragmode: false, hovermode: "x unified", hoverlabel: { namelength: -1 }, // a swipe must scroll the page
    legend: { orientation: "h", y: -0.2, yanchor: "top", itemwidth: 40, traceorder: "normal", itemdoubleclick: false },
    xaxis: { title: { text: chart.x_label, standoff: 4 }, type: chart.logarithmic ? "log" : "linear", zeroline: false, fixedrange: true, gridcolor: "#f0f2f4", ...ticks },
    yaxis: {
      title: { text: chart.y_label, standoff: 6 }, range: [low - room, high + room], fixedrange: true, zerolinecolor: "#ccc", gridcolor: "#f0f2f4",
      ...(chart.percent ? { tickformat: ".0%", hoverformat: ".1%" } : { hoverformat: ".3f" }),
    },
  };
}

for (const place of document.querySelectorAll("[data-chart]")) {
  const [figure, folded] = [place.parentNode, place.closest("details")];
  const current = () => state.view.charts[place.id];
  const shown = () => current().lines.filter((line) => !state.hiddenLines.has(line.name));
  const draw = () => {
    if (!current() || folded?.open === false) return;
    const isNew = !place.data;
    Plotly.react(place, tracesOf(current().lines), layoutOf(place.id), { responsive: true, displayModeBar: false });
    if (!isNew) return;
    place.on("plotly_legendclick", ({ data: traces, curveNumber }) => {
      update({ hiddenLines: state.hiddenLines.symmetricDifference(new Set([traces[curveNumber].meta])) });
      return false;
    });
  };
  // Each chart is a task of its own, so that the page answers the reader in between.
  let timer;
  const drawSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(draw);
  };
  watch(["view", "hiddenLines"], () => {
    figure.hidden = !current();
    figure.firstChild.textContent = current()?.title;
    drawSoon();
  });
  folded?.addEventListener("toggle", drawSoon);
  offerSaving(place.id, {
    name: () => current().title + (/^(evidence|overview)/.test(place.id) ? "" : ` ${place.id.split("-")[0]}`),
    table: () => [["line", current().x_label, "value", "low", "high"], ...shown().flatMap((line) => line.x.map((x, i) => [line.name, x, line.y[i], line.low?.[i], line.high?.[i]]))],
    picture: () => {
      const bands = shown().some((line) => line.low?.some(Boolean)) ? ` Bands are ${data.confidence} intervals.` : "";
      const whose = place.id.startsWith("comparison") ? state.view.group : place.id.startsWith("groups") ? data.views.find((view) => view.points === state.view.points).name : state.view.name;
      return { title: current().title, subtitle: `Study “${data.study}”${whose && `; ${whose}`}.${bands}`, traces: tracesOf(shown()), layout: { ...layoutOf(place.id), legend: { itemwidth: 40, traceorder: "normal" } } };
    },
  });
}
