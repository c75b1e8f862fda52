// Starts every part of the page, and connects the controls, the links and the figures.
import { $ } from "dom";
import "filters";
import "lines";
import "matrix";
import "reading";
import "scatter";
import { explore, fromAddress, state, update, watch } from "state";
import { data } from "study";

function showControls() {
  $("view").selectedIndex = data.views.indexOf(state.view);
  $("layer").max = state.view.layers - 1;
  for (const key of ["space", "factor", "layer", "search"]) $(key).value = state[key];
  $("layer-number").value = state.layer;
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = data.views[part.dataset.view] !== state.view;
}

watch(["view", "space", "factor", "layer", "search"], showControls);
addEventListener("pageshow", showControls); // after Back, a browser may refill the controls itself
addEventListener("hashchange", () => update(fromAddress()));

for (const key of ["space", "factor", "search"]) $(key).oninput = () => explore({ [key]: $(key).value });
$("layer").oninput = () => explore({ layer: Number($("layer").value) });
$("view").onchange = () => {
  const view = data.views[$("view").selectedIndex];
  update({ view, layer: Math.min(state.layer, view.layers - 1), cell: view.confusion ? state.cell : null });
};

// A plain link to a section would replace the view in the address.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.onclick = (event) => {
    event.preventDefault();
    update({ at: link.hash.slice(1) });
    Object.assign($(state.at), { tabIndex: -1 }).focus({ preventScroll: true });
    $(state.at).scrollIntoView();
  };
}
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") $(state.at)?.scrollIntoView();

for (const button of document.querySelectorAll(".gallery button")) {
  button.onclick = () => {
    const { src, alt } = button.firstChild;
    Object.assign($("enlarged").lastChild, { src, alt });
    $("enlarged").showModal();
  };
}
$("enlarged").onclick = () => $("enlarged").close();
