// The legend, which hides and shows classes, and a button for each filter that is on.
import { $, counted, element } from "dom";
import { explore, state, watch } from "state";
import { FACTORS, GLYPHS, data } from "study";

const NAMES_IN_A_BUTTON = 3;
const hide = (factor, indices) => explore({ hidden: { ...state.hidden, [factor]: new Set(indices) } });
const allOf = (factor) => [...data.classes[factor].names.keys()];
export const showOnly = (factor, index) => hide(factor, allOf(factor).filter((i) => i !== index));

function toggle(members, properties, ...children) {
  const isShown = () => members.some((index) => !state.hidden[state.factor].has(index));
  const onclick = () => {
    const others = [...state.hidden[state.factor]].filter((index) => !members.includes(index));
    hide(state.factor, isShown() ? [...others, ...members] : others);
  };
  return element("button", { ...properties, onclick, isShown }, ...children);
}

watch(["factor"], () => {
  const { names, styles, groups } = data.classes[state.factor];
  $("legend").replaceChildren(...names.flatMap((name, index) => {
    const [colour, shape] = styles[index];
    const entry = toggle([index], {}, element("span", { style: `color: ${colour}` }, `${GLYPHS[shape]}\ufe0e`), name);
    if (!groups || groups[index] === groups[index - 1]) return [entry];
    return [toggle(allOf(state.factor).filter((i) => groups[i] === groups[index]), { className: "group" }, groups[index]), entry];
  }));
});

// The buttons stay in place, so that the keyboard's focus does too.
watch(["factor", "hidden"], () => {
  for (const button of $("legend").children) button.setAttribute("aria-pressed", button.isShown());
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
  if (state.cell) buttons.push(button(state.cell.map((i) => data.classes.author.names[i]).join(", given to "), () => explore({ cell: null })));
  $("filters").replaceChildren(...buttons);
});

export const noneHidden = () => Object.fromEntries(FACTORS.map((factor) => [factor, new Set()]));
$("show-all").onclick = () => explore({ hidden: noneHidden(), cell: null });
$("hide-all").onclick = () => hide(state.factor, allOf(state.factor));
