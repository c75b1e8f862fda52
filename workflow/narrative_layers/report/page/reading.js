// The list of texts, and the chosen text with its neighbours.
import { $, counted, element } from "dom";
import { showOnly } from "filters";
import { marked, matchingClasses, pickedRows, snippet } from "search";
import { state, update, watch } from "state";
import { classOf, data, neighboursIn, rows, titleOf } from "study";

const PAGE = 100;
const LABEL_BUTTONS = 5;
const list = $("texts");
let listed = [];
let copies = new Map(); // by wording, the rows that have it

function choose(row) {
  update({ text: row });
  $("chosen").scrollIntoView({ block: "nearest" }); // on a phone, it lies far above the list
}

function listUpTo(count) {
  const option = (row) => {
    const others = copies.get(data.texts[row]).length - 1;
    const title = element("b", {}, `${titleOf(row)}${others ? `, and ${others} identical` : ""} `);
    const node = element("div", { id: `text-${row}`, onclick: () => choose(row) }, title, ...snippet(data.texts[row]));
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
      update({ search: "" });
      showOnly(factor, index);
    };
    return element("button", { onclick, title: "Show only these" }, `${data.classes[factor].names[index]} (${counted(count, "text")})`);
  };
  return [` It is in ${counted(classes.length, "label")}: `, ...classes.slice(0, LABEL_BUTTONS).map(button)];
}

watch(["view", "hidden", "search", "cell"], () => {
  const picked = pickedRows();
  copies = Map.groupBy(picked, (row) => data.texts[row]);
  listed = [...copies.values()].map(([first]) => first);
  const given = state.cell ? ` that the probe most often gave to ${data.classes.author.names[state.cell[1]]}` : "";
  const by = state.cell ? ` by ${data.classes.author.names[state.cell[0]]}` : "";
  const words = state.search.trim() ? ` with “${state.search.trim()}”` : "";
  const different = listed.length < picked.length ? `; ${listed.length.toLocaleString("en")} are distinct` : "";
  const why = state.cell ? " The matrix gives a share, averaged over the probe's runs, which need not equal this count." : "";
  $("found").replaceChildren(`${counted(picked.length, "text")}${words}${by}${given}${different}.`, why, ...labelButtons());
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
  update({ text: listed[Math.max(0, Math.min(listed.length - 1, listed.indexOf(state.text) + steps[event.key]))] });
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

// The layer is not watched here, so that moving through the layers keeps the reader's place.
watch(["search", "text", "beside"], () => {
  const hint = "Choose a point, or a text in the list below, to read it. In the list, the arrow keys choose a text. Escape clears it.";
  if (state.text === null) return $("chosen").replaceChildren(element("p", { className: "muted" }, hint));
  const card = (title, body, label, changes) => {
    const button = label ? element("button", { onclick: () => update(changes) }, label) : "";
    return element("article", {}, button, element("h3", {}, title), element("p", {}, ...marked(body)));
  };
  const [text, original] = [data.texts[state.text], data.excerpts[classOf("narrative", state.text)]];
  const cards = [card(titleOf(state.text), text, "Clear", { text: null })];
  if (state.beside !== null) cards.push(card(titleOf(state.beside), data.texts[state.beside], "Choose", { text: state.beside }));
  else if (original && original !== text) cards.push(card("Its original", original));
  $("chosen").replaceChildren(...cards);
});

watch(["view", "layer", "text"], () => {
  const near = neighboursIn(state);
  const neighbour = (row, rank) => {
    const onclick = () => update({ beside: state.beside === row ? null : row });
    return element("button", { onclick, title: "Read it beside the chosen text" }, element("b", {}, `${rank + 1}. ${titleOf(row)} `), element("span", {}, data.texts[row]));
  };
  const heading = near.length ? `Nearest of all texts, in the full vectors${state.view.layers > 1 ? ` of layer ${state.layer}` : ""}` : "No text has another vector here";
  $("neighbours").replaceChildren(...(state.text === null ? [] : [element("h3", {}, heading), ...near.map(neighbour)]));
});

addEventListener("keydown", ({ key }) => key === "Escape" && state.text !== null && update({ text: null }));
