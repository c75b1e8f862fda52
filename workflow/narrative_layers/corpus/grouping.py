"""Check the labels that two settings name. `by` divides the texts into groups that are analysed
apart. `within` compares only those authors who share a value, such as a genre."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from narrative_layers.corpus.labels import clean_label, some_of
from narrative_layers.errors import UserError
from narrative_layers.formats.corpus import Text
from narrative_layers.limits import MAX_GROUPS


def check_by(name: str, texts: Sequence[Text]) -> Iterator[str]:
    """Refuse a label that cannot serve, and give a remark on texts that are in no group."""
    groups = _values_of("by", name, texts)
    if not 1 < len(groups) <= MAX_GROUPS:
        raise UserError(
            f"by: the label {name} needs 2 to {MAX_GROUPS} values, and has "
            f"{len(groups):,} ({some_of(groups, 5)}). Choose another, or merge some."
        )
    if unlabelled := [text.id for text in texts if not text.group]:
        named = some_of(unlabelled, 5)
        yield f"These texts have no {name}, and count only among all texts: {named}."


def _values_of(setting: str, name: str, texts: Sequence[Text]) -> list[str]:
    values = dict.fromkeys(text.labels[name] for text in texts if name in text.labels)
    if not values:
        known = some_of(dict.fromkeys(name for text in texts for name in text.labels))
        advice = f"Choose from {known}" if known else "Add a column, or use `files` or `metadata`"
        raise UserError(f"{setting}: no text has the label {name!r}. {advice}.")
    spellings: dict[tuple[str, str], str] = {}
    try:
        return [clean_label(value, name, spellings) for value in values]
    except ValueError as error:
        raise UserError(f"{setting}: {error}.") from None


def check_within(name: str, texts: Sequence[Text]) -> None:
    _values_of("within", name, texts)
    if unlabelled := dict.fromkeys(f"{t.narrative}/{t.author}" for t in texts if not t.within):
        raise UserError(f"within: these have no {name}: {some_of(unlabelled, 5)}. Fill it in.")
    of_cell: dict[tuple[str, str], str] = {}
    authors = defaultdict(set)
    for text in texts:
        authors[text.within].add(text.author)
        if (first := of_cell.setdefault((text.narrative, text.author), text.within)) != text.within:
            raise UserError(
                f"within: {text.narrative} by {text.author} has both the {name} {first!r} and "
                f"{text.within!r}. Give it one, or analyse each apart with `by: {name}`."
            )
    if max(map(len, authors.values())) < 2:
        raise UserError(
            f"within: no two authors share their {name}, so none could be compared. "
            "Choose a broader label."
        )
