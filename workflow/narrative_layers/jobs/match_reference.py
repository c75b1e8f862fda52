"""Keep the real works by the study's authors, under the study's names for them."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from narrative_layers.errors import UserError
from narrative_layers.evidence.copies import near_copies
from narrative_layers.formats.corpus import read_corpus, write_corpus


def _plain(name: str) -> str:
    """So that O_Henry is o-henry, and Brontë is bronte."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def run(corpus: Path, works: Path, reference: Path) -> None:
    imitations = [text for text in read_corpus(corpus) if not text.original]
    imitated = dict.fromkeys(text.author for text in imitations)
    by_plain, texts = {_plain(name): name for name in imitated}, read_corpus(works)
    named = (
        (t, t.author if t.author in imitated else by_plain.get(_plain(t.author))) for t in texts
    )
    kept = [replace(text, author=name) for text, name in named if name]
    # A probe that was fitted on a text would recognise that text, and not its author.
    copies = near_copies([text.text for text in kept + imitations]).tolist()
    in_study, matched = set(copies[len(kept) :]), len(kept)
    kept = [text for text, copy in zip(kept, copies, strict=False) if copy not in in_study]
    if len(kept) < matched:
        print(f"Left out {matched - len(kept):,} passages of the reference that the study has too.")
    found = {text.author for text in kept}
    if len(found) < 2:
        theirs = list(dict.fromkeys(text.author for text in texts))
        raise UserError(
            f"reference: it needs works by two or more of the study's authors "
            f"({', '.join(list(imitated)[:20])}), but its authors are {', '.join(theirs[:20])}. "
            "Name its files after the study's authors, and use other texts than the study's."
        )
    if len({text.id for text in kept}) < len(kept):
        raise UserError(
            "reference: one work is filed under two spellings of its author. Remove one."
        )
    write_corpus(reference, kept)
    if missing := [name for name in imitated if name not in found]:
        print(
            f"The reference has no works by {', '.join(missing)}; their imitations are not checked."
        )
