// The buttons that save a chart as a labelled picture, or its numbers as CSV.
import { element, escaped } from "dom";
import { state } from "state";
import { data } from "study";

function csv(table) {
  // The leading ' keeps a spreadsheet from running a label as a formula.
  const cell = (value) => (typeof value === "string" ? `"${value.replace(/^(?='*[-=+@\t\r])/, "'").replaceAll('"', '""')}"` : (value ?? ""));
  return table.map((row) => `${row.map(cell).join(",")}\n`).join("");
}

/** Plotly breaks no lines by itself. */
const wrapped = (text, width) => text.match(new RegExp(`\\S.{0,${width}}(?= |$)|\\S{${width}}`, "gu")).map(escaped);

/** `picture()` gives {title, subtitle, traces, layout}, and `table()` rows with a header. */
export function offerSaving(id, { name, picture, table }) {
  for (const button of document.querySelectorAll(`[data-save="${id}"] button`)) {
    button.onclick = async () => {
      const format = button.value;
      const download = `${[data.study, state.view.name, name()].join(" ").replace(/[^\p{L}\p{N}]+/gu, "-")}.${format}`;
      if (format === "csv") {
        element("a", { download, href: URL.createObjectURL(new Blob([csv(table())], { type: "text/csv" })) }).click();
        return;
      }
      const { title, subtitle, traces, layout } = picture();
      const lines = wrapped(subtitle, 110);
      const heading = { text: escaped(title), subtitle: { text: lines.join("<br>") }, x: 0.02, y: 1, yanchor: "top", pad: { t: 24 } };
      const whole = { ...layout, title: heading, margin: { l: 70, r: 20, t: 70 + 20 * lines.length, b: 60 }, font: { size: 13 } };
      const options = { format, width: 1000, height: layout.height ?? 620, scale: format === "png" ? 2 : 1 };
      element("a", { download, href: await Plotly.toImage({ data: traces, layout: whole }, options) }).click();
    };
  }
}
