"""The report's sentences on whether the imitations resemble the authors."""

import pandas as pd

from narrative_layers.formats.evidence import ALPHA
from narrative_layers.formats.results import Results
from narrative_layers.report.view import View

RULES = (
    "Imitations resemble their authors if shuffling their labels gives a p below "
    f"{ALPHA} at some layer, and “only in part” if at every layer their interval lies below the "
    "best accuracy on real works. Centring favours the imitations, since it removes their story."
)


def _judgement(layers: pd.DataFrame) -> str:
    if not (layers["overall_p_adjusted"] < ALPHA).any():
        return "The imitations were not shown to resemble the real authors."
    if layers["overall_high"].max() < layers["real_accuracy"].max():
        return "The imitations resemble the real authors only in part."
    return "The imitations resemble the real authors more than by chance."


def describe_resemblance(results: Results, view: View) -> list[str]:
    """For one encoder and pooling. The first sentence is the answer."""
    if (table := results.fidelity).empty:
        return []
    layers = table.groupby("layer", as_index=False).mean(numeric_only=True)
    layers = layers[layers["layer"].map(view.is_counted)]
    best = layers.nlargest(1, "accuracy").iloc[0]
    text = (
        "A probe trained on real works names the imitated author "
        f"{best['accuracy']:.0%} of the time at its best layer, {best['layer']:.0f} (chance "
        f"{best['chance'] * 100:.3g}%, p = {best['overall_p_adjusted']:.2g}; "
        f"{best['accuracy_uncentred']:.0%} before what all tellings of a story share is subtracted)"
    )
    control = f"Counting runs of characters gives {best['control_accuracy']:.0%}"
    if pd.notna(best["real_accuracy"]):
        text += f", and the author of an unseen real work {best['real_accuracy']:.0%}"
        control += f" and {best['control_real_accuracy']:.0%}"
    sentences = [_judgement(layers), f"{text}. {control}."]
    imitated = results.texts_in_group.query("not original")["author"].unique()
    if missing := [results.title("author", a) for a in imitated if a not in set(table["author"])]:
        sentences.append(f"Left out of that check, for lack of real works: {', '.join(missing)}.")
    return sentences
