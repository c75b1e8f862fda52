// What the reader has chosen. The address mirrors it, and everything on the page is drawn from it.
import { FACTORS, data } from "study";

export const state = {};
const listeners = [];

/** Call `draw` now, and after any of these parts of the state changes. */
export function watch(keys, draw) {
  listeners.push([keys, draw]);
  draw();
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const [keys, draw] of listeners) if (keys.some((key) => changed.includes(key))) draw();
  history.replaceState(null, "", `#${toAddress()}`);
}

function toAddress() {
  const { view, space, layer, factor, search, text, cell, at } = state;
  const pairs = Object.entries({ view: view.name, projection: space, layer, colour: factor, search, text: data.ids[text], at });
  if (cell) pairs.push(...cell.map((index, i) => [i ? "given-to" : "by", data.classes.author.labels[index]]));
  for (const each of FACTORS) {
    const { labels } = data.classes[each];
    // Whichever list is shorter: that of the hidden classes, or that of the others.
    const only = 2 * state.hidden[each].size > labels.length && state.hidden[each].size < labels.length;
    const listed = labels.filter((_, index) => state.hidden[each].has(index) !== only);
    pairs.push(...listed.map((label) => [`${only ? "only" : "hide"}-${each}`, label]));
  }
  return new URLSearchParams(pairs.filter(([, value]) => value !== undefined && value !== ""));
}

/** Whatever the address lacks, or this study does not have, takes its default. */
export function fromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const among = (choices, key) => choices.find((choice) => choice === given.get(key)) ?? choices[0];
  const view = data.views.find(({ name }) => name === given.get("view")) ?? data.views[0];
  const layer = /^\d+$/.test(given.get("layer")) ? Number(given.get("layer")) : Infinity;
  const cell = ["by", "given-to"].map((key) => data.classes.author.labels.indexOf(given.get(key)));
  const hiddenOf = (factor) => {
    const [hide, only] = ["hide", "only"].map((key) => new Set(given.getAll(`${key}-${factor}`)));
    const { labels } = data.classes[factor];
    return new Set([...labels.keys()].filter((i) => hide.has(labels[i]) || (only.size && !only.has(labels[i]))));
  };
  return {
    view,
    space: among(Object.keys(data.spaces), "projection"),
    layer: Math.min(layer, view.layers - 1),
    factor: among(FACTORS, "colour"),
    search: given.get("search") ?? "",
    text: data.ids.includes(given.get("text")) ? data.ids.indexOf(given.get("text")) : null,
    cell: cell.includes(-1) || !view.confusion ? null : cell,
    hidden: Object.fromEntries(FACTORS.map((factor) => [factor, hiddenOf(factor)])),
    at: given.get("at") ?? "",
  };
}

/** A change in the explorer, which is then where a link to this view opens. */
export const explore = (changes) => update({ ...changes, at: "explorer" });

Object.assign(state, fromAddress());
