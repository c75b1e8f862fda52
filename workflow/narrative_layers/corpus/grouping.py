"""The settings `by` and `within`, which give each text's further labels a part in the analysis."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from narrative_layers.corpus.labels import clean_label, label_name, some_of
from narrative_layers.errors import UserError
from narrative_layers.formats.corpus import Text
from narrative_layers.limits import MAX_GROUPS


def _value(labels: Mapping[str, str], wanted: str | None) -> str:
    found = (value for name, value in labels.items() if label_name(name) == wanted)
    return next(found, "")


@dataclass(frozen=True)
class Grouping:
    by: str | None = None
    within: str | None = None

    def group_of(self, labels: Mapping[str, str]) -> str:
        return _value(labels, self.by)

    def applied_to(self, text: Text) -> Text:
        return replace(
            text, group=self.group_of(text.labels), within=_value(text.labels, self.within)
        )

    def check(self, texts: Sequence[Text]) -> Iterator[str]:
        """Refuse labels that cannot serve, and give a remark on texts that are left out."""
        if self.by:
            groups = _values_of("by", self.by, texts)
            if not 1 < len(groups) <= MAX_GROUPS:
                raise UserError(
                    f"by: the label {self.by} needs 2 to {MAX_GROUPS} values, and has "
                    f"{len(groups):,} ({some_of(groups, 5)}). Choose another, or merge some."
                )
            if unlabelled := [text.id for text in texts if not text.group]:
                named = some_of(unlabelled, 5)
                yield f"These texts have no {self.by}, and count only among all texts: {named}."
        if self.within:
            _values_of("within", self.within, texts)
            _check_within(self.within, texts)


def _values_of(setting: str, name: str, texts: Sequence[Text]) -> list[str]:
    values = [v for v in dict.fromkeys(_value(text.labels, name) for text in texts) if v]
    if not values:
        known = some_of(dict.fromkeys(name for text in texts for name in text.labels))
        advice = f"Choose from {known}" if known else "Add a column, or use `files` or `metadata`"
        raise UserError(f"{setting}: no text has the label {name!r}. {advice}.")
    spellings: dict[tuple[str, str], str] = {}
    try:
        return [clean_label(value, name, spellings) for value in values]
    except ValueError as error:
        raise UserError(f"{setting}: {error}.") from None


def _check_within(name: str, texts: Sequence[Text]) -> None:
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
