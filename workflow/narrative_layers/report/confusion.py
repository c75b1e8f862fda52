"""Who is confused with whom: the report's matrix, its sentence, and the table of works."""

from dataclasses import dataclass
from typing import Any

from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select, square

MAX_WORKS = 200
NAMED_FOR_A_WORK = 3


@dataclass(frozen=True)
class Confusion:
    sentence: str
    matrix: dict[str, Any]  # for the page's script
    works: list[tuple[str, str, str]]  # the work, its author, and whom it was given to


def _works(results: Results) -> list[tuple[str, str, str]]:
    table = results.attributions
    if not results.nested or table["narrative"].nunique() > MAX_WORKS:
        return []
    found = []
    for work, rows in table.groupby("narrative", sort=False):
        top = rows.nlargest(NAMED_FOR_A_WORK, "share")
        shares = zip(top["predicted"], top["share"], strict=True)
        given = ", ".join(f"{results.title('author', name)} {share:.0%}" for name, share in shares)
        author = results.title("author", rows["author"].iloc[0])
        found.append((results.title("narrative", str(work)), author, given))
    return found


def describe_confusion(results: Results) -> Confusion | None:
    """For one encoder and pooling; None if the design allows no probe."""
    rows = select(results.confusion, factor="author", best=1)
    if rows.empty:
        return None
    named = rows.assign(
        **{key: [results.title("author", x) for x in rows[key]] for key in ("true", "predicted")}
    )
    is_right = rows["true"] == rows["predicted"]
    right, wrong = named[is_right].sort_values("share"), named[~is_right & (rows["share"] > 0)]
    worst, best, layer = right.iloc[0], right.iloc[-1], int(rows["layer"].iloc[0])
    sentence = f"At layer {layer}, the probe's accuracy "
    if worst["share"] == best["share"]:
        sentence += f"is {best['share']:.0%} for every {results.word('author')}."
    else:
        sentence += f"runs from {worst['share']:.0%} for {worst['true']} to "
        sentence += f"{best['share']:.0%} for {best['true']}."
    for _, row in wrong.nlargest(1, "share").iterrows():
        sentence += f" Its commonest mistake is to take {row['true']} for {row['predicted']}, "
        sentence += f"{row['share']:.0%} of the time."
    shares = square(rows)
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
    return Confusion(sentence, matrix, _works(results))
