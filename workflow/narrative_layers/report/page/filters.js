// The legend, which hides and shows classes, and a button for each filter that is on.
import { $, counted, element } from "dom";
import { shownRows } from "search";
import { state, update, watch } from "state";
import { FACTORS, GLYPHS, classOf, data, rows } from "study";

const NAMES_IN_A_BUTTON = 3;
const hide = (factor, indices) => update({ hidden: { ...state.hidden, [factor]: new Set(indices) } });
const allOf = (factor) => [...data.classes[factor].names.keys()];
export const showOnly = (factor, index) => hide(factor, allOf(factor).filter((i) => i !== index));

/** Show a class again, and lift any other filter that would keep all its texts hidden. */
function reveal(factor, index) {
  const own = rows.filter((row) => classOf(factor, row) === index);
  const lifted = (each) => {
    const classes = new Set(own.map((row) => classOf(each, row)));
    return classes.isSubsetOf(state.hidden[each]) ? state.hidden[each].difference(classes) : state.hidden[each];
  };
  update({ hidden: Object.fromEntries(FACTORS.map((each) => [each, lifted(each)])) });
}

function toggle(factor, index, className) {
  const { names, styles } = data.classes[factor];
  const glyph = element("span", { style: `color: ${styles[index][0]}` }, className ? "" : `${GLYPHS[styles[index][1]]}\ufe0e`);
  const onclick = () => (button.ariaPressed === "true" ? hide(factor, [...state.hidden[factor], index]) : reveal(factor, index));
  const button = element("button", { className, onclick, factor, index }, glyph, names[index]);
  return button;
}

watch(["view", "factor"], () => {
  const { authorOf } = data.classes[state.factor];
  const present = new Set(shownRows(noneHidden()).map((row) => classOf(state.factor, row)));
  const classes = allOf(state.factor).filter((index) => present.has(index));
  $("legend").replaceChildren(...classes.flatMap((index, place) => {
    const opensAuthor = authorOf && authorOf[index] !== authorOf[classes[place - 1]];
    return [...(opensAuthor ? [toggle("author", authorOf[index], "group")] : []), toggle(state.factor, index, "")];
  }));
});

// An entry is struck out when none of its texts is shown, whichever legend hid them.
watch(["view", "factor", "hidden"], () => {
  const shown = shownRows();
  const visible = Object.fromEntries(FACTORS.map((factor) => [factor, new Set(shown.map((row) => classOf(factor, row)))]));
  for (const button of $("legend").children) button.ariaPressed = visible[button.factor].has(button.index);
});

function describeHidden(factor) {
  const { word, names } = data.classes[factor];
  const [hidden, shown] = [true, false].map((wanted) => names.filter((_, i) => state.hidden[factor].has(i) === wanted));
  if (shown.length && shown.length < hidden.length && shown.length <= NAMES_IN_A_BUTTON) return `Only: ${shown.join(", ")}`;
  return `Hidden: ${hidden.length <= NAMES_IN_A_BUTTON ? hidden.join(", ") : counted(hidden.length, word)}`;
}

watch(["hidden", "cell"], () => {
  const button = (text, onclick) => element("button", { onclick, title: "Remove this filter" }, `${text} ✕`);
  const buttons = FACTORS.filter((factor) => state.hidden[factor].size).map((factor) => button(describeHidden(factor), () => hide(factor, [])));
  if (state.cell) buttons.push(button(state.cell.map((i) => data.classes.author.names[i]).join(", given to "), () => update({ cell: null })));
  $("filters").replaceChildren(...buttons);
});

export function noneHidden() {
  return Object.fromEntries(FACTORS.map((factor) => [factor, new Set()]));
}

$("show-all").onclick = () => update({ hidden: noneHidden(), cell: null });
$("hide-all").onclick = () => hide(state.factor, allOf(state.factor));
