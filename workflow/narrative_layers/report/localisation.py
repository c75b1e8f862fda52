"""The report's sentences on whether a few units hold a factor."""

from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import ALPHA, TOP_UNITS, Evidence, significant
from narrative_layers.report.verdict import finds_factor
from narrative_layers.report.view import View
from narrative_layers.report.wording import span

LOCALISED = 1.5  # times the concentration of the rotated vectors
RULES = (
    f"A factor is “localised” at a layer if its top units hold at least {LOCALISED} times what "
    f"they do after a rotation, with a p of at most {ALPHA}, and a test finds the factor there."
)


def localised(view: View, factor: str) -> list[Evidence]:
    # Where no test finds the factor, its top units reflect only the quirks of single texts.
    return [
        row
        for row in view.counted_rows(factor)
        if finds_factor(row)
        and significant(row.top_units_p_adjusted)
        and (row.top_units_share or 0) >= LOCALISED * (row.top_units_rotated or 0)
    ]


def describe_localisation(view: View) -> list[str]:
    sentences = []
    for factor in FACTORS:
        rows = [r for r in view.counted_rows(factor) if r.top_units_share is not None]
        if rows := [r for r in rows if (r.variance_share or 0) > 1e-9]:  # more than rounding
            strong = localised(view, factor)
            answer = f"is localised{view.at(strong)}" if strong else "was not shown to be localised"
            sentences.append(
                f"The {view.words[factor]} {answer}. The top {TOP_UNITS:.0%} of units hold "
                f"{span((row.top_units_share for row in rows), '.1%')} of its variance, against "
                f"{span((row.top_units_rotated for row in rows), '.1%')} after rotation."
            )
    return sentences
