"""The report on whole works: how many go to the right author, and who is nearest to the rest."""

from dataclasses import dataclass

from narrative_layers.catalogue import CONTROLS
from narrative_layers.corpus.labels import some_of
from narrative_layers.evidence.attribution import NEAREST
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows, select
from narrative_layers.report.view import View
from narrative_layers.report.wording import chance_text, listed

Row = tuple[str, str, str]  # the work, its author, and the nearest authors


@dataclass(frozen=True)
class Works:
    sentences: list[str]
    tested: list[Row]
    lone: list[Row]  # whose author has no other work


def describe_works(results: Results, view: View) -> Works | None:
    """None unless the texts are passages of works, and a probe could be fitted."""
    table, best = select(results.works, best=1), view.peak("author", "probe")
    works = plain_rows(select(table, control=""))
    if not best or not any(work["first"] for work in works):
        return None

    def shown(work: dict[str, str]) -> Row:
        nearest = (results.title("author", work[key]) for key in NEAREST if work[key])
        title, author = (results.title(factor, work[factor]) for factor in ("narrative", "author"))
        return title, author, ", ".join(nearest) or "no one"

    tested = [work for work in works if work["has_other_works"]]
    wrong = [work for work in tested if work["first"] != work["author"]]
    [single] = plain_rows(select(results.lengths, control="", layer=best.layer, passages=1))
    testable = " that can be tested" if len(tested) < len(works) else ""
    sentences = [
        f"With all their passages taken together, {len(tested) - len(wrong):,} of the "
        f"{len(tested):,} works{testable} go to the right {view.words['author']}{view.at([best])}. "
        f"For one passage of about {single['words']:,} words, that happens "
        f"{single['accuracy']:.0%} of the time; {chance_text(single['chance'])}."
    ]
    if wrong:
        missed = [
            f"{shown(work)[0]} by {shown(work)[1]}, given to "
            f"{results.title('author', work['first']) or 'no one'}"
            for work in wrong
        ]
        sentences.append(f"{'These do' if wrong[1:] else 'This does'} not: {some_of(missed, 12)}.")
    counts = []
    for control in (control for control in CONTROLS if control.lexical):
        own = select(table, control=control.name, has_other_works=1)
        counts.append(
            f"{(own['first'] == own['author']).sum():,} by {control.counts or control.name}"
        )
    sentences.append(f"Methods that only count get this many right: {listed(counts)}.")
    return Works(sentences, [*map(shown, tested)], [shown(w) for w in works if w not in tested])
