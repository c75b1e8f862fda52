// Starts every part of the page, and connects the controls and the links.
import { $, element } from "dom";
import { noneHidden } from "filters";
import "lines";
import "matrix";
import "reading";
import "scatter";
import { goTo, state, update, watch } from "state";
import { data } from "study";

function showControls() {
  $("view").selectedIndex = data.views.indexOf(state.view);
  $("layer").max = state.view.layers - 1;
  $("layer").parentNode.hidden = state.view.layers === 1;
  for (const key of ["space", "factor", "layer", "search"]) $(key).value = state[key];
  $("layer-number").value = state.layer;
}

watch(["view", "space", "factor", "layer", "search"], showControls);
addEventListener("pageshow", showControls); // after Back, a browser may refill the controls itself

watch(["view"], () => {
  const number = `${data.views.indexOf(state.view)}`;
  for (const part of document.querySelectorAll("[data-views]")) part.hidden = !part.dataset.views.split(" ").includes(number);
  const link = ({ id, firstElementChild: heading }) => {
    const onclick = (event) => {
      event.preventDefault(); // a plain link would replace the view in the address
      goTo(id);
    };
    return element("a", { href: `#at=${id}`, onclick }, heading.textContent);
  };
  document.querySelector("nav").replaceChildren(...[...document.querySelectorAll("section:not([hidden], #answer)")].map(link));
});

for (const key of ["space", "factor", "search"]) $(key).oninput = () => update({ [key]: $(key).value });
$("layer").oninput = () => update({ layer: Number($("layer").value) });
$("view").onchange = () => {
  const view = data.views[$("view").selectedIndex];
  update({ view, layer: Math.min(state.layer, view.layers - 1), cell: view.confusion ? state.cell : null });
};

for (const button of document.querySelectorAll("[data-term]")) {
  button.onclick = () => goTo("explorer", { search: button.dataset.term, factor: "author", hidden: noneHidden(), cell: null, text: null });
}

goTo(null);
