"""Summaries of a corpus for the console, so that users can check how their files were read."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from narrative_layers.corpus.labels import some_of
from narrative_layers.corpus.passages import evenly_spaced
from narrative_layers.formats.corpus import Text
from narrative_layers.formats.origins import Reading

AUTHORS_SHOWN = 12
PASSAGES_SHOWN = 4
WIDTH = 96


def authors_by_narrative(texts: Sequence[Text]) -> dict[str, set[str]]:
    authors = defaultdict(set)
    for text in texts:
        authors[text.narrative].add(text.author)
    return authors


def describe_design(texts: Sequence[Text]) -> str:
    tellings = [len(own) for own in authors_by_narrative(texts).values()]
    authors, shared = sorted({t.author for t in texts}), sum(n > 1 for n in tellings)
    if not shared:
        design = "nested: each narrative is a work by one author"
    elif shared < len(tellings):
        design = (
            f"mixed: several authors tell {shared:,} of the narratives, and one tells each other"
        )
    elif missing := len(tellings) * len(authors) - sum(tellings):
        design = f"crossed, though {missing:,} pairings of narrative and author have no text"
    else:
        design = "crossed: every author tells every narrative"
    return (
        f"{len(texts):,} texts: {len(tellings):,} narratives, {len(authors):,} authors "
        f"({some_of(authors)}). "
        f"The design is {design}."
    )


def describe_reading(reading: Reading) -> str:
    return "\n".join([*reading["remarks"], *(f"Warning: {each}" for each in reading["doubts"])])


def describe_texts(texts: Sequence[Text]) -> Iterator[str]:
    cells: dict[str, Counter[str]] = defaultdict(Counter)
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        cells[text.author][text.narrative] += 1
        for name, label in text.labels.items():
            labels[name][label[:40]] += 1
    yield "Texts by author and narrative:"
    for author, own in list(cells.items())[:AUTHORS_SHOWN]:
        yield f"  {author}: {some_of([f'{name} ({count})' for name, count in own.items()], 4)}"
    if len(cells) > AUTHORS_SHOWN:
        yield f"  and {len(cells) - AUTHORS_SHOWN:,} more authors"
    for name, counts in labels.items():
        yield f"Label {name}: {some_of([f'{label} ({n:,})' for label, n in counts.items()], 6)}"
    for text in evenly_spaced(texts, PASSAGES_SHOWN):
        shown = textwrap.wrap(text.text[:2000], WIDTH, initial_indent="  ", subsequent_indent="  ")
        yield "\n".join(["", text.id, *shown])
