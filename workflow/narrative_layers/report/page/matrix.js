// The confusion matrix. Each cell leads to its texts in the explorer.
import { $, element, escaped } from "dom";
import { noneHidden } from "filters";
import { offerSaving } from "saving";
import { goTo, state, watch } from "state";
import { classOf, data } from "study";

const { names, word } = data.classes.author;

function cell(share, by, givenTo) {
  const text = (100 * share).toLocaleString("en", { maximumFractionDigits: 0, roundingMode: "halfEven" }); // as Python rounds
  // A share is a mean over several runs of the probe, so a small one may be no text's usual answer.
  const hasTexts = state.view.confusion.givenTo.some((given, row) => given === givenTo && classOf("author", row) === by);
  const onclick = () => {
    goTo("explorer", { cell: [by, givenTo], layer: state.view.confusion.layer, factor: "author", hidden: noneHidden(), search: "", text: null, zoom: null });
    $("texts").focus({ preventScroll: true });
    $("texts").scrollIntoView({ block: "nearest" }); // on a phone, the list lies far below the plot
  };
  const style = `background: rgb(8 64 129 / ${share}); color: ${share > 0.6 ? "white" : "black"}; font-weight: ${by === givenTo ? 700 : 400}`;
  return element("td", { style }, hasTexts ? element("button", { onclick, title: `${names[by]}, given to ${names[givenTo]}` }, text) : text);
}

if ($("matrix")) {
  watch(["view"], () => {
    const { classes, shares } = state.view.confusion ?? { classes: [], shares: [] };
    const heads = classes.map((index) => element("th", { scope: "col" }, element("span", {}, names[index])));
    const row = (by, i) => element("tr", {}, element("th", { scope: "row" }, names[by]), ...shares[i].map((share, j) => cell(share, by, classes[j])));
    $("matrix").replaceChildren(element("thead", {}, element("tr", {}, element("td", {}, "Given to:"), ...heads)), element("tbody", {}, ...classes.map(row)));
  });
  offerSaving("matrix", {
    name: () => "confusion",
    table: () => {
      const { classes, shares } = state.view.confusion;
      return [["true", "predicted", "share"], ...classes.flatMap((by, i) => classes.map((to, j) => [names[by], names[to], shares[i][j]]))];
    },
    picture: () => {
      const { classes, shares, layer } = state.view.confusion;
      const axis = (text) => ({ title: { text: escaped(text) }, tickvals: [...classes.keys()], ticktext: classes.map((i) => escaped(names[i])), automargin: true, ticks: "" });
      const heatmap = { type: "heatmap", z: shares, zmin: 0, zmax: 1, colorscale: [[0, "#fff"], [1, "#084081"]], texttemplate: "%{z:.0%}", colorbar: { tickformat: ".0%" } };
      const layout = { xaxis: axis("Given to"), yaxis: { ...axis(`True ${word}`), autorange: "reversed" }, height: 850 };
      return { title: "Who is confused with whom?", subtitle: `Study “${data.study}”; ${state.view.name}${state.view.layers > 1 ? `, layer ${layer}` : ""}.`, traces: [heatmap], layout };
    },
  });
}
