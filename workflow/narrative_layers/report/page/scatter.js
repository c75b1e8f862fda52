// The explorer's plot, and the line above it that says what it shows.
import { $, counted, element, escaped } from "dom";
import { noneHidden } from "filters";
import { offerSaving } from "saving";
import { pickedRows, shownRows } from "search";
import { state, update, watch } from "state";
import { FACTORS, SYMBOLS, classOf, data, nameOf, neighboursIn, pointsIn, rows, titleOf } from "study";

const SVG_POINTS = 3000;
const SAVED_LEGEND = 40;
const many = rows.length > SVG_POINTS;
// Stepping by a large prime shuffles the drawing order, so that no class hides the others.
const mixed = (list) => list.map((_, i) => list[(i * 104729) % list.length]);

function tracesOf(type) {
  const [xy, picked, near] = [pointsIn(state), new Set(pickedRows()), neighboursIn(state)];
  const trace = (list, marker, more) => ({
    type, mode: "markers", customdata: list, hoverinfo: "none", showlegend: false, marker: { size: list.length > SVG_POINTS ? 4 : 7, ...marker },
    x: list.map((row) => xy[2 * row]), y: list.map((row) => xy[2 * row + 1]), ...more,
  });
  const lit = mixed([...picked]);
  const styles = lit.map((row) => data.classes[state.factor].styles[classOf(state.factor, row)]);
  const numbers = { mode: "markers+text", text: near.map((_, rank) => `${rank + 1}`), textfont: { size: 10, color: "#000" } };
  return [
    trace(shownRows().filter((row) => !picked.has(row)), { color: "#dde1e6" }),
    trace(lit, { color: styles.map(([colour]) => colour), symbol: styles.map(([, shape]) => SYMBOLS[shape]) }),
    trace(near, { size: 16, color: "#fff", opacity: 0.9, line: { width: 1, color: "#000" } }, numbers),
    trace(state.text === null ? [] : [state.text], { symbol: "circle-open", size: 22, color: "#000", line: { width: 3 } }, { hoverinfo: "skip" }),
  ];
}

function layoutOf() {
  const xy = pointsIn(state);
  // The axes span all texts, so that a filter moves no point.
  const axis = (index) => {
    const values = xy.filter((_, i) => i % 2 === index);
    const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
    const room = 0.06 * (high - low) || 1;
    const title = { text: `${data.spaces[state.space]} ${index + 1}`, standoff: 2 };
    return { title, range: state.zoom?.slice(2 * index, 2 * index + 2) ?? [low - room, high + room], zeroline: false, gridcolor: "#f0f2f4" };
  };
  return { xaxis: axis(0), yaxis: { ...axis(1), scaleanchor: "x" } };
}

function status() {
  const { view, space, layer, factor } = state;
  const score = (name) => view.gdv.find((row) => row.layer === layer && row.factor === factor && row.space === name).gdv?.toFixed(3) ?? "undefined";
  const [shown, all] = [shownRows().length, shownRows(noneHidden()).length];
  return [
    factor === "group" ? "" : `GDV by ${data.classes[factor].word} of ${view.group ? "these" : "all"} ${counted(all, "text")}: ${score(space)} in this projection, ${score("full")} in the full vectors.`,
    shown < all ? `The plot shows ${shown.toLocaleString("en")} of ${all.toLocaleString("en")}.` : "",
    pointsIn(state).some(Boolean) ? "" : "Here every text has the same vector.",
  ].join(" ").trim();
}

watch(["view", "space", "layer", "factor", "hidden", "search", "cell", "text", "zoom"], () => {
  $("status").textContent = status();
  Plotly.react("scatter", tracesOf(many ? "scattergl" : "scatter"), {
    ...layoutOf(), margin: { l: 46, r: 8, t: 8, b: 36 }, font: { size: 10 }, hovermode: "closest", paper_bgcolor: "#fff0",
    // On a touch screen a swipe scrolls the page, until the reader picks the zoom tool.
    dragmode: matchMedia("(any-pointer: coarse)").matches ? false : "zoom",
    ...($("scatter").layout && { dragmode: $("scatter").layout.dragmode }),
  }, { responsive: true, displaylogo: false, doubleClick: "autosize", modeBarButtons: [["zoom2d", "pan2d", "autoScale2d"]] });
});

$("scatter").on("plotly_relayout", (change) => {
  const { xaxis, yaxis } = $("scatter").layout;
  if (change["xaxis.autorange"]) update({ zoom: null });
  else if (Object.keys(change).some((key) => key.includes(".range["))) update({ zoom: [...xaxis.range, ...yaxis.range].map((end) => Number(end.toPrecision(6))) });
});
$("scatter").on("plotly_click", ({ points: [point] }) => update({ text: point.customdata }));
$("scatter").on("plotly_unhover", () => ($("tooltip").hidden = true));
$("scatter").on("plotly_hover", ({ points: [point] }) => {
  if (matchMedia("(hover: none)").matches) return; // a tap selects the text instead
  const text = data.texts[point.customdata];
  $("tooltip").replaceChildren(element("strong", {}, titleOf(point.customdata)), element("p", {}, text.length > 600 ? `${text.slice(0, 600)}…` : text));
  const onLeft = point.xaxis.d2p(point.x) < $("scatter").clientWidth / 2;
  Object.assign($("tooltip").style, { top: "34px", left: onLeft ? "" : "40px", right: onLeft ? "8px" : "" });
  $("tooltip").hidden = false;
});

const heading = () => `${data.spaces[state.space]}${state.view.layers > 1 ? ` of layer ${state.layer}` : ""}, by ${data.classes[state.factor].word}`;

offerSaving("scatter", {
  name: heading,
  table: () => {
    const [xy, picked] = [pointsIn(state), new Set(pickedRows())];
    const rowOf = (row) => [data.ids[row], ...FACTORS.map((factor) => nameOf(factor, row)), xy[2 * row], xy[2 * row + 1], Number(picked.has(row))];
    return [["id", ...FACTORS.map((factor) => data.classes[factor].word), "x", "y", "highlighted"], ...shownRows().map(rowOf)];
  },
  picture: () => {
    const { names, styles, authorOf } = data.classes[state.factor];
    const present = [...new Set(pickedRows().map((row) => classOf(state.factor, row)))].sort((a, b) => a - b);
    const entries = present.slice(0, SAVED_LEGEND).map((i) => ({
      x: [null], y: [null], mode: "markers", showlegend: true, name: escaped(authorOf ? `${data.classes.author.names[authorOf[i]]}: ${names[i]}` : names[i]),
      marker: { color: styles[i][0], symbol: SYMBOLS[styles[i][1]], size: 9 },
    }));
    const legend = { title: { text: entries.length < present.length ? `${entries.length} of ${present.length}` : "" } };
    const picks = state.search || state.cell ? ` Coloured: ${$("found").firstChild.textContent}` : "";
    return {
      title: heading(), subtitle: `Study “${data.study}”; ${state.view.name}. ${status()}${picks}`,
      traces: [...tracesOf("scatter"), ...entries], layout: { ...layoutOf(), legend, showlegend: true, height: Math.max(700, 200 + 21 * entries.length) },
    };
  },
});
