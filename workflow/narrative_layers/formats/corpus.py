"""corpus.jsonl, which holds a study's texts and their labels, one a line. Later stages read it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from narrative_layers.errors import UserError

FORMAT_VERSION = 1
FACTORS = ("narrative", "author")


@dataclass(frozen=True)
class Text:
    narrative: str
    author: str
    repeat: int
    original: bool
    text: str
    labels: dict[str, str] = field(default_factory=dict, hash=False)  # any others, such as a genre
    group: str = ""  # its value of the label in the setting `by`; groups are analysed apart
    within: str = ""  # the same for `within`; only authors who share this value are compared

    @classmethod
    def of_record(cls, record: Mapping[str, Any]) -> Self:
        """The record may have other keys too, and need have no labels."""
        return cls(**{key: record[key] for key in cls.__dataclass_fields__ if key in record})

    @property
    def id(self) -> str:
        """Unique whatever the labels hold, and never the start of a spreadsheet formula."""
        labels = (self.narrative, self.author)
        escaped = (re.sub(r"^[-=+@']|[%/]", lambda m: f"%{ord(m[0]):02X}", x) for x in labels)
        return with_group("/".join([*escaped, str(self.repeat)]), self.group)


def with_group(name: str, group: str) -> str:
    """The name of a text or cell, which each group may have once."""
    return f"{name}@{group}" if group else name


def labels(texts: Iterable[Text], factor: str) -> list[str]:
    return [getattr(text, factor) for text in texts]


def groups_of(texts: Sequence[Text]) -> dict[str, list[int]]:
    """The rows of all texts, under the name "", and then those of each value of `by`."""
    groups = {"": list(range(len(texts)))}
    for row, text in enumerate(texts):
        if text.group:
            groups.setdefault(text.group, []).append(row)
    return groups


def write_corpus(path: Path, texts: Iterable[Text]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for text in texts:
            fields = {k: v for k, v in vars(text).items() if v or k not in ("group", "within")}
            line = {"id": text.id, **fields, "format_version": FORMAT_VERSION}
            file.write(json.dumps(line, ensure_ascii=False) + "\n")


def read_corpus(path: Path) -> list[Text]:
    texts = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            row = json.loads(line)
            if row["format_version"] > FORMAT_VERSION:
                raise UserError(
                    f"{path} was written by a newer Narrative Layers. Upgrade this one."
                )
            texts.append(Text.of_record(row))
        except ValueError, KeyError, TypeError:
            raise UserError(f"{path}, line {number}, is damaged. Delete the file.") from None
    return texts
