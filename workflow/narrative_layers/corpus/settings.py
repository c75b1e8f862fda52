"""The config's sections on reading the user's own texts: `table` describes a table's columns, and
`passages` says how works are cut up. config/README.md explains each setting."""

import codecs
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from narrative_layers.section import Count, Distinct, Nullable, Section, Text, check_unique


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"{name!r} is unknown; try utf-8, utf-16 or cp1252") from None


class Columns(Section):
    narrative: Text = "narrative"
    author: Text = "author"
    text: Text = "text"
    repeat: Text = "repeat"
    original: Annotated[Text | None, Nullable] = "original"

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        check_unique(filter(None, self.model_dump().values()))
        return self


class Table(Section):
    columns: Columns = Columns()
    encoding: Annotated[str, AfterValidator(_codec)] = "utf-8"
    sheet: Annotated[Text | None, Nullable] = None
    styles: Annotated[list[Text], Distinct] = []


class Passages(Section):
    words: Annotated[int, Field(ge=5, le=10_000)] = 120
    per_work: Count = 25
    keep_typography: bool = False
