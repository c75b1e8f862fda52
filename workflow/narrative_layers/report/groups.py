"""The report on groups: can the group itself be named, and does a probe carry over to another?"""

from dataclasses import dataclass

from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows, select
from narrative_layers.report.view import View
from narrative_layers.report.wording import chance_text, span


@dataclass(frozen=True)
class Relations:
    sentences: dict[str, str]  # by heading
    transfer: dict[tuple[str, str], str]  # the accuracy, by the groups fitted on and tested on


def _naming(results: Results, view: View) -> str:
    rows = plain_rows(select(results.groups, control="", target="group"))
    if not (rows := [row for row in rows if view.is_counted(row["layer"])]):
        return ""
    best, by, words = (
        max(rows, key=lambda row: row["accuracy"]),
        f"“{results.names['by']}”",
        view.words,
    )
    text = (
        f"For unseen {words['narrative']}s, a probe names the {by} {best['accuracy']:.0%} of the "
        f"time{view.at_best(view.rows('author')[best['layer']])}; {chance_text(best['chance'])}."
    )
    if author := view.peak("author", "probe"):
        text += (
            f" It names the {words['author']} {author.probe_accuracy:.0%} of the time"
            f"{view.at([author])}; {chance_text(author.chance)}."
        )
    if results.texts.query("group != ''").groupby("author")["group"].nunique().max() == 1:
        text += f" Each {words['author']} has only one {by}, so knowing one gives away the other."
    return text


def describe_relations(results: Results, view: View) -> Relations:
    """`results` and `view` are those of all texts together."""
    by, best = f"“{results.names['by']}”", view.peak("author", "probe")
    rows = plain_rows(
        select(results.groups, control="", target="author", layer=best and best.layer)
    )
    sentences = {f"Can the {by} be named?": _naming(results, view)}
    if best and (across := [row for row in rows if row["fitted_on"] != row["tested_on"]]):
        text = (
            f"Fitted on one {by} and tried on another{view.at([best])}, it names the "
            f"{view.words['author']} {span((row['accuracy'] for row in across), '.0%')} of the time"
        )
        if own := [row["accuracy"] for row in rows if row not in across]:
            text += f", against {span(own, '.0%')} on its own {by}"
        above = sum(row["low"] is not None and row["low"] > row["chance"] for row in across)
        sentences[f"Does a probe carry over to another {by}?"] = (
            f"{text}. Its interval lies above chance for {above} of these {len(across)} pairings."
        )
    transfer = {
        (row["fitted_on"], row["tested_on"]): f"{row['accuracy']:.0%} (chance {row['chance']:.0%})"
        for row in rows
    }
    return Relations({k: text for k, text in sentences.items() if text}, transfer)
