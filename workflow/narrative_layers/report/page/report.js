"use strict";
// Users' words reach the page through textContent alone, and never reach Plotly, which parses markup.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const count = data.texts.length;
const SYMBOLS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-left", "x", "triangle-right", "star"];
const GLYPHS = [..."●■▲◆▼✚◀✖▶★"];
const DASHES = { solid: "solid", dotted: "dot", dashed: "longdash", dashdot: "dashdot" };
const SVG_POINTS = 3000;
const PLOT = { responsive: true, displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "autoScale2d"]] };
const hidden = { narrative: new Set(), author: new Set() };
// A stride coprime to the count scatters the drawing order, so that no class hides the others.
const drawOrder = Array.from(data.texts, (_, i) => (i * 104729) % count);
let selected = null;
let searchable = null;

function element(tag, text, ...children) {
  const node = document.createElement(tag);
  node.textContent = text;
  node.append(...children);
  return node;
}

function unpack(base64, Type) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Type(bytes.buffer);
}

function currentView() {
  const view = data.views[$("view").value];
  view.arrays ??= {
    ...Object.fromEntries(Object.entries(view.spaces).map(([space, packed]) => [space, unpack(packed, Float32Array)])),
    neighbours: unpack(view.neighbours, Uint16Array),
  };
  return view;
}

function layerSlice(name) {
  const view = currentView();
  const size = view.arrays[name].length / view.layers;
  const start = size * $("layer").value;
  return view.arrays[name].subarray(start, start + size);
}

const nameOf = (factor, i) => data.classes[factor].names[data.classes[factor].ofText[i]];
const titleOf = (i) => `${nameOf("narrative", i)} · ${nameOf("author", i)} · ${data.repeats[i]}`;
const isConstant = () => layerSlice($("space").value).every((value) => value === 0);

function matcher() {
  const query = $("search").value.trim().toLowerCase().replace(/\s+/g, " ");
  if (!query) return null;
  searchable ??= data.texts.map((text, i) => `${titleOf(i)} ${text}`.toLowerCase().replace(/\s+/g, " "));
  return (i) => searchable[i].includes(query);
}

function drawScatter() {
  const [space, factor, layer] = [$("space").value, $("factor").value, Number($("layer").value)];
  const { ofText, styles } = data.classes[factor];
  const xy = layerSlice(space);
  const shown = drawOrder.filter((i) => !hidden.narrative.has(data.classes.narrative.ofText[i]) && !hidden.author.has(data.classes.author.ofText[i]));
  const matches = matcher();
  const lit = matches ? shown.filter(matches) : shown;
  const many = count > SVG_POINTS;
  const trace = (rows, marker, hoverinfo = "none") => ({
    type: many ? "scattergl" : "scatter", mode: "markers", customdata: rows, hoverinfo,
    x: rows.map((i) => xy[2 * i]), y: rows.map((i) => xy[2 * i + 1]),
    marker: { size: many ? 4 : 7, ...marker },
  });
  const traces = [
    trace(matches ? shown.filter((i) => !matches(i)) : [], { color: "#dde1e6" }),
    trace(lit, { color: lit.map((i) => styles[ofText[i]][0]), symbol: lit.map((i) => SYMBOLS[styles[ofText[i]][1]]) }),
    trace(selected === null ? [] : [selected], { symbol: "circle-open", size: 18, color: "#000", line: { width: 2 } }, "skip"),
  ];
  const axis = { zeroline: false, gridcolor: "#f0f2f4", tickfont: { size: 10 } };
  Plotly.react("scatter", traces, {
    margin: { l: 36, r: 8, t: 8, b: 24 }, showlegend: false, hovermode: "closest", paper_bgcolor: "#fff0",
    xaxis: axis, yaxis: { ...axis, scaleanchor: "x" }, uirevision: `${$("view").value} ${space} ${layer}`,
  }, PLOT);

  const score = (name) => currentView().gdv.find((row) => row.layer === layer && row.factor === factor && row.space === name).gdv?.toFixed(3) ?? "undefined";
  $("layer-number").textContent = layer;
  $("status").textContent = [
    `GDV ${score(space)} in this projection, ${score("full")} in the full space.`,
    `${shown.length} of ${count} texts shown.`,
    matches ? `${lit.length} match.` : "",
    isConstant() ? "This layer is constant: every text has the same vector." : "",
  ].join(" ");
}

function drawLegend() {
  const factor = $("factor").value;
  const { names, styles } = data.classes[factor];
  $("legend").replaceChildren(...names.map((name, index) => {
    const glyph = element("span", `${GLYPHS[styles[index][1]]}\ufe0e`);
    glyph.style.color = styles[index][0];
    const button = element("button", "", glyph, name);
    button.ariaPressed = !hidden[factor].has(index);
    button.onclick = () => {
      if (!hidden[factor].delete(index)) hidden[factor].add(index);
      button.ariaPressed = !hidden[factor].has(index);
      drawScatter();
    };
    return button;
  }));
}

function drawSelection() {
  if (selected === null) return;
  const card = (title, text) => Object.assign(element("div", "", element("h3", title), element("p", text)), { className: "card" });
  const cards = (id, list) => Object.assign(element("div", "", ...list), { className: "cards", id });
  const original = data.originals[data.classes.narrative.ofText[selected]];
  const all = layerSlice("neighbours");
  const each = all.length / count;
  const nearest = isConstant() ? [] : [...all.subarray(selected * each, (selected + 1) * each)];
  $("selection").replaceChildren(
    cards("chosen", [card(titleOf(selected), data.texts[selected]), ...(original && original !== data.texts[selected] ? [card("Its original", original)] : [])]),
    element("h3", nearest.length ? `Nearest in the full space at layer ${$("layer").value}` : "A constant layer has no nearest neighbours"),
    cards("neighbours", nearest.map((i) => card(titleOf(i), data.texts[i]))),
  );
}

function drawTrend(factor, kind, value, extras) {
  const view = currentView();
  const own = (rows) => rows.filter((row) => row.factor === factor);
  const rows = own(view.evidence);
  const line = (name, y, color, dash) => ({ name, x: rows.map((row) => row.layer), y, mode: "lines", line: { color, dash, width: 1.6 } });
  const column = (key) => rows.map((row) => row[key]);
  const bound = (key) => ({ ...line(key, column(`${kind}_${key}`)), line: { width: 0 }, showlegend: false });
  const colour = data.colours[factor];
  const controls = data.controls.flatMap(([control, name, shade]) => {
    const found = own(view.controls).filter((row) => row.control === control);
    return found.length ? [line(name, rows.map((row) => (found[row.layer] ?? found[0])[value]), shade, "dash")] : [];
  });
  Plotly.react(`${kind}-${factor}`, [
    bound("low"), { ...bound("high"), fill: "tonexty", fillcolor: `${colour}2e` },
    { ...line("Encoder", column(value), colour), mode: "lines+markers" },
    ...extras.filter(([key]) => rows.some((row) => row[key] !== null && row[key] !== row.gdv)).map(([key, name, shade, dash]) => line(name, column(key), shade, DASHES[dash])), ...controls,
  ], {
    margin: { l: 44, r: 8, t: 8, b: 40 }, hovermode: "x unified", font: { size: 11 },
    legend: { orientation: "h", y: -0.2, traceorder: "normal" }, xaxis: { title: { text: "Layer", standoff: 4 }, zeroline: false, fixedrange: true },
    yaxis: { hoverformat: ".3f", zeroline: false, fixedrange: true, ...(kind === "probe" && { range: [0, 1.03], tickformat: ".0%" }) },
  }, { ...PLOT, displayModeBar: false });
}

function drawTrends() {
  $("trend-view").textContent = $("view").selectedOptions[0].textContent;
  for (const factor of Object.keys(hidden)) {
    drawTrend(factor, "gdv", "gdv", data.variants);
    drawTrend(factor, "probe", "probe_accuracy", [["chance", "Chance", "#888888", "dotted"]]);
  }
}

function redraw() {
  drawScatter();
  drawSelection();
}

function filterAll(hide) {
  const factor = $("factor").value;
  hidden[factor] = new Set(hide ? data.classes[factor].names.keys() : []);
  if (!hide) Object.values(hidden).forEach((set) => set.clear());
  drawLegend();
  drawScatter();
}

$("view").onchange = () => {
  $("layer").max = currentView().layers - 1;
  redraw();
  drawTrends();
};
$("factor").onchange = () => {
  drawLegend();
  drawScatter();
};
$("space").onchange = $("search").oninput = drawScatter;
$("layer").oninput = redraw;
$("show-all").onclick = () => filterAll(false);
$("hide-all").onclick = () => filterAll(true);

$("layer").max = currentView().layers - 1;
$("layer").value = $("layer").max;
drawLegend();
drawScatter();
$("scatter").on("plotly_hover", ({ points: [point] }) => {
  const text = data.texts[point.customdata];
  $("tooltip").replaceChildren(element("strong", titleOf(point.customdata)), element("p", text.length > 600 ? `${text.slice(0, 600)}…` : text));
  const onLeft = point.xaxis.d2p(point.x) < $("scatter").clientWidth / 2;
  Object.assign($("tooltip").style, { top: "34px", left: onLeft ? "" : "40px", right: onLeft ? "8px" : "" });
  $("tooltip").hidden = false;
});
$("scatter").on("plotly_unhover", () => ($("tooltip").hidden = true));
$("scatter").on("plotly_click", ({ points: [point] }) => {
  selected = point.customdata;
  redraw();
});
setTimeout(drawTrends);
