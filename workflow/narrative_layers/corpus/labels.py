"""Tidy the labels that users give their texts, such as authors, and list them in messages."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from narrative_layers.files import tidy

MISSING = ("NA", "#N/A")  # how R and Excel write a missing value


def _one_line(cell: str) -> str:
    return " ".join(re.sub("[\u200b\ufeff]", "", tidy(cell)).split())


def clean_label(cell: str, factor: str, spellings: dict[tuple[str, str], str]) -> str:
    """`spellings` collects the labels seen so far, so that two which differ in case are caught."""
    label = _one_line(cell)
    if not label:
        raise ValueError(f"the {factor} is empty. Fill it in (unmerge cells), or delete the row")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in label):
        raise ValueError(f"the {factor} {label!r} holds a control character. Remove it")
    if (earlier := spellings.setdefault((factor, label.casefold()), label)) != label:
        raise ValueError(
            f"the {factor} {label!r} differs from {earlier!r} only in case. "
            "Spell them alike, or more differently"
        )
    return label


def label_name(header: str) -> str:
    """The column "Source Model" gives the label source_model."""
    return "_".join(header.casefold().split())


def further_labels(row: Mapping[str, str], used: Collection[str]) -> dict[str, str]:
    """The filled cells that have no other use."""
    return {
        label_name(name): label
        for name, cell in row.items()
        if name and name not in used and (label := _one_line(cell))
    }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Collection[str], most: int = 10) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    shown = list(names)[:most]
    return ("; " if any(", " in name for name in shown) else ", ").join(shown) + rest
