"""The config's `table` and `passages` sections, as a job gets them."""

from typing import TypedDict


class TableSettings(TypedDict):
    columns: dict[str, str | None]
    encoding: str
    sheet: str | None
    styles: list[str]


class PassageSettings(TypedDict):
    words: int
    per_work: int
    keep_typography: bool
