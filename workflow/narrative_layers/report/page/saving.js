// The buttons that save a chart as a labelled picture, or its numbers as CSV.
import { element, escaped } from "dom";
import { data } from "study";

function csv(table) {
  // The leading ' keeps a spreadsheet from running a label as a formula.
  const cell = (value) => (typeof value === "string" ? `"${value.replace(/^(?='*[-=+@\t\r])/, "'").replaceAll('"', '""')}"` : (value ?? ""));
  return table.map((row) => `${row.map(cell).join(",")}\n`).join("");
}

/** `picture()` gives {title, subtitle, traces, layout}, and `table()` rows with a header. */
export function offerSaving(name, { picture, table }) {
  for (const button of document.querySelectorAll(`[data-save="${name}"] button`)) {
    button.onclick = async () => {
      const format = button.value;
      const download = `${data.study}-${name}.${format}`;
      if (format === "csv") {
        element("a", { download, href: URL.createObjectURL(new Blob([csv(table())], { type: "text/csv" })) }).click();
        return;
      }
      const { title, subtitle, traces, layout } = picture();
      const heading = { text: escaped(title), subtitle: { text: escaped(subtitle) }, x: 0.02 };
      const whole = { ...layout, title: heading, margin: { l: 70, r: 20, t: 100, b: 60 }, font: { size: 13 } };
      const options = { format, width: 1000, height: layout.height ?? 620, scale: format === "png" ? 2 : 1 };
      element("a", { download, href: await Plotly.toImage({ data: traces, layout: whole }, options) }).click();
    };
  }
}
