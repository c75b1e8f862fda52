"""The corpus from the user's own table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from narrative_layers.corpus.grouping import Grouping
from narrative_layers.corpus.labels import clean_label, further_labels
from narrative_layers.corpus.overlap import words
from narrative_layers.corpus.sheets import MissingColumnError, Record, header_key, read_records
from narrative_layers.corpus.wide import MISSING, Reader, Row, guess_wide, read_wide
from narrative_layers.errors import UserError
from narrative_layers.files import tidy
from narrative_layers.formats.corpus import FACTORS, Text
from narrative_layers.limits import MAX_CELLS, MAX_TEXT_CHARACTERS, MAX_TEXTS

_REQUIRED = (*FACTORS, "text")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


def read_texts(
    path: Path,
    columns: dict[str, str | None],
    encoding: str,
    sheet: str | None,
    styles: Sequence[str] = (),
    will_be_cut: bool = False,
    grouping: Grouping | None = None,
) -> list[Text]:
    def read(required: list[str], optional: list[str]) -> list[Record]:
        rows = list(islice(read_records(path, required, optional, encoding, sheet), MAX_TEXTS + 1))
        if len(rows) > MAX_TEXTS:
            raise UserError(f"{path} is past the limit of {MAX_TEXTS:,} rows. Use a sample of it.")
        return rows

    headers = {role: header_key(name) for role, name in columns.items() if name}
    if styles:
        records = read_wide(read, styles, headers["narrative"])
    else:
        try:
            records = _read_long(read, headers)
        except MissingColumnError as error:
            if not (guess := guess_wide(read, error.header, headers)):
                raise
            print(f"{path} is read as a row for each narrative and a column for each style.")
            records = read_wide(read, *guess)
    texts = _checked(path, records, will_be_cut, grouping or Grouping())
    if len(texts) < (1 if will_be_cut else 2):
        raise UserError(f"{path} has {len(texts)} texts below its header. A study needs two.")
    return texts


def _read_long(read: Reader, headers: dict[str, str]) -> list[Row]:
    """Rows that each hold one text, keyed by the role of each column."""
    # A column that the config maps must be there, even an optional one.
    required = [h for role, h in headers.items() if role in _REQUIRED or h != role]
    rows = read(required, [h for h in headers.values() if h not in required])
    # Many corpora keep the source's text under this name. Other single words may mean true.
    marks = {row.get("original", "").strip().casefold() for _, row in rows} - {""}
    holds_text = marks.isdisjoint(_TRUTH) and any(len(words(mark)) > 1 for mark in marks)
    if holds_text and headers.get("original") == "original":
        print("The column 'original' holds text, not true or false, so it is ignored.")
        headers = {role: h for role, h in headers.items() if role != "original"}
    present = [(n, row) for n, row in rows if row[headers["text"]].strip() not in MISSING]
    if len(present) < len(rows):
        print(f"Rows whose text is NA or #N/A are left out: {len(rows) - len(present):,}.")
    used = {*headers.values(), "original"}
    return [
        (n, {role: row[h] for role, h in headers.items() if h in row}, further_labels(row, used))
        for n, row in present
    ]


def _checked(
    path: Path, records: Iterable[Row], will_be_cut: bool, grouping: Grouping
) -> list[Text]:
    texts: list[Text] = []
    cells: set[tuple[str, str]] = set()
    repeats: Counter[tuple[str, str, str]] = Counter()
    rows: dict[str, int] = {}
    spellings: dict[tuple[str, str], str] = {}
    for number, record, labels in records:
        try:
            narrative, author = (clean_label(record[f], f, spellings) for f in FACTORS)
            cells.add((narrative, author))
            repeats[place := (narrative, author, grouping.group_of(labels))] += 1
            repeat = _repeat(record["repeat"]) if "repeat" in record else repeats[place]
            content = _text(record["text"], will_be_cut)
            text = Text(narrative, author, repeat, _original(record), content, labels)
            text = grouping.applied_to(text)
            if rows.setdefault(text.id, number) != number:
                raise ValueError(
                    f"row {rows[text.id]} has the same narrative, author and repeat. "
                    "Renumber it, or remove the repeat column"
                )
            if len(rows) > MAX_TEXTS or len(cells) > MAX_CELLS:
                raise ValueError(
                    f"past the limit of {MAX_TEXTS:,} texts in {MAX_CELLS:,} narrative-author "
                    "cells. Use a sample"
                )
        except ValueError as error:
            raise UserError(f"{path}, row {number}: {error}.") from None
        texts.append(text)
    return texts


def _repeat(cell: str) -> int:
    if not (number := re.fullmatch(r"(\d{1,9})(?:[.,]0{1,2})?", cell.strip())):
        raise ValueError(f"the repeat is {cell!r}. Write a whole number, or remove the column")
    return int(number[1])


def _original(record: dict[str, str]) -> bool:
    cell = record.get("original", "")
    if cell.strip().casefold() not in _TRUTH:
        raise ValueError(
            f"'original' is {cell[:40]!r}. Write true or false, or set table.columns.original to "
            "null to ignore the column"
        )
    return _TRUTH[cell.strip().casefold()]


def _text(cell: str, will_be_cut: bool) -> str:
    if len(cell) > MAX_TEXT_CHARACTERS and not will_be_cut:
        raise ValueError(
            f"the text is over {MAX_TEXT_CHARACTERS:,} characters. Set `passages` to cut it"
        )
    if not (text := tidy(cell)):
        raise ValueError("the text is empty. Fill it in, or delete the row")
    return text
