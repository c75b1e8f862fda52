"""The settings by which a table or folder is read, as a job gets them."""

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


class FolderSettings(TypedDict):
    files: str | None
    metadata: str | None
    encoding: str
