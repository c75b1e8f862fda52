// The list of texts, and the chosen text with its neighbours.
import { $, counted, element } from "dom";
import { showOnly } from "filters";
import { marked, matchingClasses, pickedRows, snippet } from "search";
import { explore, state, watch } from "state";
import { classOf, data, neighboursIn, rows, titleOf } from "study";

const PAGE = 100;
const LABEL_BUTTONS = 5;
const list = $("texts");
let listed = [];

function listUpTo(count) {
  const option = (row) => {
    const node = element("div", { id: `text-${row}`, onclick: () => explore({ text: row }) }, element("b", {}, `${titleOf(row)} `), ...snippet(data.texts[row]));
    node.setAttribute("role", "option");
    return node;
  };
  list.append(...listed.slice(list.children.length, count).map(option));
}

function labelButtons() {
  const classes = matchingClasses();
  if (!classes.length) return [];
  const button = ([factor, index]) => {
    const count = rows.filter((row) => classOf(factor, row) === index).length;
    const onclick = () => {
      explore({ search: "" });
      showOnly(factor, index);
    };
    return element("button", { onclick, title: "Show only these" }, `${data.classes[factor].names[index]} (${counted(count, "text")})`);
  };
  return [` It is in ${counted(classes.length, "label")}: `, ...classes.slice(0, LABEL_BUTTONS).map(button)];
}

watch(["view", "hidden", "search", "cell"], () => {
  listed = pickedRows();
  const given = state.cell ? ` that the probe most often gave to ${data.classes.author.names[state.cell[1]]}` : "";
  const by = state.cell ? ` by ${data.classes.author.names[state.cell[0]]}` : "";
  const words = state.search.trim() ? ` with “${state.search.trim()}”` : "";
  $("found").replaceChildren(`${counted(listed.length, "text")}${words}${by}${given}.`, ...labelButtons());
  list.replaceChildren();
  listUpTo(PAGE);
});

list.onscroll = () => {
  if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) listUpTo(list.children.length + PAGE);
};

list.onkeydown = (event) => {
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: Infinity };
  if (!(event.key in steps) || !listed.length) return;
  event.preventDefault();
  explore({ text: listed[Math.max(0, Math.min(listed.length - 1, listed.indexOf(state.text) + steps[event.key]))] });
};

watch(["view", "hidden", "search", "cell", "text"], () => {
  list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  if (document.activeElement === list) listUpTo(listed.indexOf(state.text) + 1);
  const option = $(`text-${state.text}`);
  list.setAttribute("aria-activedescendant", option?.id ?? "");
  option?.setAttribute("aria-selected", true);
  // Scrolling the option into view would move the whole page.
  if (option) list.scrollTop = Math.min(option.offsetTop, Math.max(list.scrollTop, option.offsetTop + option.offsetHeight - list.clientHeight));
});

watch(["view", "layer", "search", "text"], () => {
  if (state.text === null) {
    const hint = "Choose a point, or a text in the list below, to read it beside its nearest neighbours. In the list, the arrow keys choose a text. Escape clears it.";
    $("selection").replaceChildren(element("p", { className: "muted" }, hint));
    return;
  }
  const [text, near] = [data.texts[state.text], neighboursIn(state)];
  const original = data.originals[classOf("narrative", state.text)];
  const card = (title, body) => [element("h3", {}, title), element("p", {}, ...marked(body))];
  const neighbour = (row, rank) => {
    const onclick = () => {
      explore({ text: row });
      $("chosen").focus({ preventScroll: true }); // the button that had the focus is gone
    };
    return element("button", { onclick }, element("b", {}, `${rank + 1}. ${titleOf(row)}`), element("span", {}, data.texts[row]));
  };
  const clear = element("button", { onclick: () => explore({ text: null }) }, "Clear");
  $("selection").replaceChildren(
    element("div", { id: "chosen", tabIndex: 0 }, clear, ...card(titleOf(state.text), text), ...(original && original !== text ? card("Its original", original) : [])),
    element("h3", {}, near.length ? `Nearest in the full vectors of layer ${state.layer}` : "At this layer, no text differs from it"),
    element("div", { id: "neighbours" }, ...near.map(neighbour)),
  );
});

addEventListener("keydown", ({ key }) => key === "Escape" && state.text !== null && !$("enlarged").open && explore({ text: null }));
