// What the reader has chosen. The address mirrors it, and everything on the page is drawn from it.
import { $ } from "dom";
import { FACTORS, data } from "study";

export const state = {};
const listeners = [];

/** Call `draw` now, and after any of these parts of the state changes. */
export function watch(keys, draw) {
  listeners.push([keys, draw]);
  draw();
}

function apply(changes) {
  const changed = Object.keys(changes).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const [keys, draw] of listeners) if (keys.some((key) => changed.includes(key))) draw();
}

export function update(changes) {
  // A zoom belongs to one picture, and a text to compare with belongs to the chosen text.
  const differs = (key) => key in changes && changes[key] !== state[key];
  apply({ ...(["view", "space", "layer"].some(differs) && { zoom: null }), ...(differs("text") && { beside: null }), ...changes });
  history.replaceState(null, "", `#${toAddress()}`);
}

function toAddress() {
  const { view, space, layer, factor, search, text, beside, cell, zoom, at, down } = state;
  const pairs = Object.entries({ view: view.name, projection: space, layer, colour: factor, search, text: data.ids[text], beside: data.ids[beside], zoom: zoom?.join(), at, down });
  if (cell) pairs.push(...cell.map((index, i) => [i ? "given-to" : "by", data.classes.author.labels[index]]));
  pairs.push(...[...state.hiddenLines].map((name) => ["hide-line", name]));
  const given = pairs.filter(([key, value]) => value !== undefined && value !== "" && (key !== "down" || value));
  for (const each of FACTORS) {
    const { labels } = data.classes[each];
    // To keep the address short, it lists the hidden classes or the shown ones, whichever are fewer.
    const only = 2 * state.hidden[each].size > labels.length && state.hidden[each].size < labels.length;
    const listed = labels.filter((_, index) => state.hidden[each].has(index) !== only);
    given.push(...listed.map((label) => [`${only ? "only" : "hide"}-${each}`, label]));
  }
  return new URLSearchParams(given);
}

/** Whatever the address lacks, or this study does not have, takes its default. */
function fromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const among = (choices, key) => choices.find((choice) => choice === given.get(key)) ?? choices[0];
  const view = data.views.find(({ name }) => name === given.get("view")) ?? data.views[0];
  const layer = /^\d+$/.test(given.get("layer")) ? Number(given.get("layer")) : Infinity;
  const cell = ["by", "given-to"].map((key) => data.classes.author.labels.indexOf(given.get(key)));
  const zoom = given.get("zoom")?.split(",").map(Number);
  const row = (key) => (data.ids.includes(given.get(key)) ? data.ids.indexOf(given.get(key)) : null);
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
    text: row("text"),
    beside: row("beside"),
    cell: cell.includes(-1) || !view.confusion ? null : cell,
    hidden: Object.fromEntries(FACTORS.map((factor) => [factor, hiddenOf(factor)])),
    hiddenLines: new Set(given.getAll("hide-line")),
    zoom: zoom?.length === 4 && zoom.every(Number.isFinite) ? zoom : null,
    at: given.get("at") ?? "", // the section at the top of the window
    down: Number(given.get("down")) || 0, // and how many pixels of it lie above
  };
}

/** Go to a part of the page, as a step that Back undoes. With null, go where the state says. */
export function goTo(id, changes = {}) {
  if (id) {
    history.pushState(null, "");
    update({ ...changes, at: id, down: 0 });
    Object.assign($(id), { tabIndex: -1 }).focus({ preventScroll: true });
  }
  if ($(state.at)) $(state.at).scrollIntoView();
  scrollTo(0, $(state.at) ? scrollY + state.down : 0);
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  apply(fromAddress());
  goTo(null);
});
addEventListener("scrollend", () => {
  const above = (part) => parseFloat(getComputedStyle(part).scrollMarginTop) - part.getBoundingClientRect().top;
  const part = [...document.querySelectorAll("section:not([hidden])")].findLast((each) => above(each) >= -1);
  update({ at: part?.id ?? "", down: part ? Math.round(above(part)) : 0 });
});
Object.assign(state, fromAddress());
