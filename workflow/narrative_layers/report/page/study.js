// The study's data, which data.py puts in the page. A text is known by its row in the corpus.
import { $ } from "dom";

export const data = JSON.parse($("data").textContent);
JSON.parse($("charts").textContent).forEach((charts, index) => (data.views[index].charts = charts));
for (const view of data.views) view.points = data.points.find(({ encoder, pooling }) => encoder === view.encoder && pooling === view.pooling);
export const FACTORS = Object.keys(data.classes);
export const rows = [...data.texts.keys()];
// Both in the order of the shapes in figures/style.py.
export const SYMBOLS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-left", "x", "triangle-right", "star"];
export const GLYPHS = [..."●■▲◆▼✚◀✖▶★"];

export const classOf = (factor, row) => data.classes[factor].ofText[row];
export const nameOf = (factor, row) => data.classes[factor].names[classOf(factor, row)];
export const titleOf = (row) => [...FACTORS.map((factor) => nameOf(factor, row)), data.originals[row] ? "original" : `no. ${data.repeats[row]}`].join(" · ");

const unpacked = new Map();

function layerOf(packed, Type, view, layer) {
  if (!unpacked.has(packed)) unpacked.set(packed, new Type(Uint8Array.fromBase64(packed).buffer));
  const size = unpacked.get(packed).length / view.layers;
  return unpacked.get(packed).subarray(size * layer, size * (layer + 1));
}

/** x and y of the first text, then of the second, and so on. */
export const pointsIn = ({ view, space, layer }) => layerOf(view.points.spaces[space], Float32Array, view, layer);

export function neighboursIn({ view, layer, text }) {
  if (text === null) return [];
  const all = layerOf(view.points.neighbours, Uint16Array, view, layer);
  const each = all.length / rows.length;
  return [...all.subarray(text * each, (text + 1) * each)].filter((row) => row !== text);
}
