"""Figure 7: the sources of each layer's variance."""

import numpy as np
from matplotlib.figure import Figure

from narrative_layers.figures.palette import FACTOR_COLOURS
from narrative_layers.figures.style import Style, style_line_chart
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select


def draw_variance(results: Results, style: Style) -> Figure:
    table, names = results.evidence, {factor: results.word(factor) for factor in FACTOR_COLOURS}
    page = Figure(figsize=(style.width, 3), layout="constrained")
    axes = page.subplots()
    narrative = select(table, factor="narrative")
    if nested := narrative["nested"].any():
        names = names | {"narrative": f"work within {names['author']}"}
    shares = [
        (names[factor].capitalize(), colour, select(table, factor=factor)["variance_share"])
        for factor, colour in FACTOR_COLOURS.items()
    ]
    shares += [
        ("The two combined", "#DDCC77", narrative["variance_interaction"]),
        (
            "Between passages" if nested else "Between repeats",
            "#BBBBBB",
            narrative["variance_repeats"],
        ),
    ]
    base = np.zeros(len(narrative))
    for label, colour, values in shares:
        if values.notna().any():
            axes.bar(narrative["layer"], values, bottom=base, color=colour, label=label)
            base = base + values.to_numpy()
    if axes.containers:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)
    else:
        axes.text(0.5, 0.5, "Undefined for this design:\nsee evidence.csv", ha="center")
    style_line_chart(axes)
    axes.set(xlabel="Layer", ylabel="Share of variance", ylim=(0, max(1, base.max()) + 0.02))
    page.suptitle(style.wrap(f"Sources of variance: {results.view_name()}"), weight="bold")
    return page
