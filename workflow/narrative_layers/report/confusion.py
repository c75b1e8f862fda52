"""Who is confused with whom: the report's matrix and its sentence."""

from dataclasses import dataclass
from typing import Any

from narrative_layers.corpus.labels import counted
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select, square
from narrative_layers.report.view import View


@dataclass(frozen=True)
class Confusion:
    sentence: str
    matrix: dict[str, Any]  # for the page's script


def _commonest_mistake(results: Results) -> str:
    """Identical texts count once, or one repeated original would make a habit of a single slip."""
    given = select(results.predictions, factor="author").merge(results.texts[["id", "text"]])
    given = given.drop_duplicates(["true", "predicted", "text"])
    counts = given[given["true"] != given["predicted"]].value_counts(["true", "predicted"])
    if counts.empty or counts.iloc[0] < 2:
        return ""
    true, predicted = (results.title("author", name) for name in counts.index[0])
    is_tied = (counts == counts.iloc[0]).sum() > 1
    return (
        " Counted in different texts, and not in percent as below, "
        f"{'one of its commonest mistakes' if is_tied else 'its commonest mistake'} is to take "
        f"{true} for {predicted}, in {counted(counts.iloc[0], 'text')}."
    )


def describe_confusion(results: Results, view: View) -> Confusion | None:
    """None if the design allows no probe."""
    rows = select(results.confusion, factor="author", best=1)
    if rows.empty or not view.peak("author", "probe"):
        return None
    layer, shares = int(rows["layer"].iloc[0]), square(rows)
    right = rows[rows["true"] == rows["predicted"]].sort_values("share")
    ends = [
        f"{row['share']:.0%} for {results.title('author', row['true'])}"
        for _, row in right.iloc[[0, -1]].iterrows()
    ]
    sentence = (
        f"The probe's accuracy{view.at([view.rows('author')[layer]])} runs from {ends[0]} to "
        f"{ends[1]}."
    )
    if right["share"].nunique() == 1:
        sentence = (
            f"The probe's accuracy is {right['share'].iloc[0]:.0%} for every "
            f"{view.words['author']}."
        )
    sentence += _commonest_mistake(results)
    if len(shares) < len(right):
        sentence += f" The first {len(shares)} are shown here, and confusion.csv has them all."
    number = {label: i for i, label in enumerate(results.texts["author"].unique())}
    given = select(results.predictions, factor="author").set_index("id")["predicted"].map(number)
    matrix = {
        "layer": layer,
        "classes": [number[label] for label in shares.index],
        "shares": shares.to_numpy().tolist(),
        "givenTo": given.reindex(results.texts["id"], fill_value=-1).tolist(),
    }
    return Confusion(sentence, matrix)
