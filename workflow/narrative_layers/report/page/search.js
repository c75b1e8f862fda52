// Which texts are shown, and which of those the search and the confusion matrix pick out.
import { element } from "dom";
import { state } from "state";
import { FACTORS, classOf, data, rows } from "study";

// A letter that continues a word. In a script without spaces, a word may end anywhere.
const UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"].map((script) => `\\p{scx=${script}}`).join("");
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])`;
let foldedTexts = null;

/** Without accents, and with one kind of apostrophe. Every character keeps its place. */
function folded(text) {
  const plain = (letter) => letter.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
  return text.replace(/[‘’ʼ`]/g, "'").replace(/[\u00c0-\u04ff\u1e00-\u1fff]/g, (letter) => (plain(letter).length === 1 ? plain(letter) : letter));
}

/** One word or quoted phrase as whole words, where * stands for any letters. "Holmes" also finds "Holmes's". */
function source(term) {
  if (/^\*+$/.test(term)) return "\\*";
  const body = term.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replace(/\*+/g, `${LETTER}*`).replace(/\s+/g, "\\s+");
  const needsEdge = (character) => new RegExp(`${LETTER}|\\*`, "u").test(character);
  return (needsEdge(term[0]) ? `(?<!${LETTER})` : "") + body + (needsEdge(term.at(-1)) ? `(?!${LETTER}|'(?!s\\b)\\p{L})` : "");
}

const sources = () => [...folded(state.search.normalize("NFC")).matchAll(/["“]\s*([^"“”]*[^"“”\s])\s*["”]|\S+/g)].map(([word, phrase]) => source(phrase ?? word));
/** Finds any of the search's terms. */
const pattern = () => (sources().length ? new RegExp(sources().join("|"), "giu") : null);

/** A test of whether a text has all of them. */
function hasAll() {
  const patterns = sources().map((each) => new RegExp(each, "iu"));
  return (text) => patterns.every((each) => each.test(text));
}

const inView = (row) => !state.view.group || data.classes.group.labels[classOf("group", row)] === state.view.group;
export const shownRows = (hidden = state.hidden) => rows.filter((row) => inView(row) && FACTORS.every((factor) => !hidden[factor].has(classOf(factor, row))));

export function pickedRows() {
  const [wanted, matches, { cell, view }] = [pattern(), hasAll(), state];
  if (wanted) foldedTexts ??= data.texts.map(folded);
  const inCell = (row) => classOf("author", row) === cell[0] && view.confusion.givenTo[row] === cell[1];
  return shownRows().filter((row) => (!cell || inCell(row)) && (!wanted || matches(foldedTexts[row])));
}

/** The classes whose name or label the search finds, as [factor, index]. */
export function matchingClasses() {
  const [wanted, matches] = [pattern(), hasAll()];
  const finds = ({ names, labels }, index) => matches(folded(`${names[index]}\n${labels[index]}`));
  return wanted ? FACTORS.flatMap((factor) => [...data.classes[factor].names.keys()].filter((i) => finds(data.classes[factor], i)).map((i) => [factor, i])) : [];
}

/** The text as nodes, with what the search finds marked. */
export function marked(text) {
  const [wanted, nodes] = [pattern(), []];
  let end = 0;
  for (const match of wanted ? folded(text).matchAll(wanted) : []) {
    nodes.push(text.slice(end, match.index));
    end = match.index + match[0].length;
    nodes.push(element("mark", {}, text.slice(match.index, end)));
  }
  return [...nodes, text.slice(end)];
}

/** A line's worth of the text, from a word shortly before the first match. */
export function snippet(text) {
  const wanted = pattern();
  const found = wanted ? folded(text).search(wanted) : 0;
  const space = text.indexOf(" ", found - 40);
  const start = found <= 40 ? 0 : space >= 0 && space < found ? space : found;
  const end = start + (innerWidth > 1000 ? 200 : 80);
  return [start ? "…" : "", ...marked(text.slice(start, end)), end < text.length ? "…" : ""];
}
