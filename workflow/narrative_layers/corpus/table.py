"""The corpus from the user's own table.

A long table has a row for each text. A wide one has a row for each narrative, and a column for
each style.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

from narrative_layers.corpus.labels import MISSING, clean_label, further_labels
from narrative_layers.corpus.overlap import words
from narrative_layers.corpus.settings import Table
from narrative_layers.corpus.sheets import MissingColumnError, header_key, read_records
from narrative_layers.errors import UserError
from narrative_layers.files import tidy
from narrative_layers.formats.corpus import FACTORS, Text
from narrative_layers.limits import MAX_CELLS, MAX_TEXT_CHARACTERS, MAX_TEXTS

FEWEST_WORDS = 4  # in the median cell of a column of texts
LEAST_SHARE = 0.25  # of the longest style's length; a shorter column may hold titles or remarks

_REQUIRED = (*FACTORS, "text")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}

# One text: the number of its row, its cells under roles such as "author", and its further labels.
Row = tuple[int, dict[str, str], dict[str, str]]


def read_texts(path: Path, table: Table, by: str, will_be_cut: bool) -> list[Text]:
    """`by` names the label that gives each text its group, or is empty."""
    headers = {role: header_key(name) for role, name in table.columns if name}
    if table.styles:
        rows = _read_wide(path, table, table.styles, headers["narrative"])
    else:
        try:
            rows = _read_long(path, table, headers)
        except MissingColumnError as error:
            if not (guess := _guess_wide(path, table, error.header, headers)):
                raise
            print(f"{path} is read as a row for each narrative and a column for each style.")
            rows = _read_wide(path, table, *guess)
    return _to_texts(path, rows, will_be_cut, by)


def _read_long(path: Path, table: Table, headers: dict[str, str]) -> list[Row]:
    # A column that the config renames must be there, even an optional one.
    required = [h for role, h in headers.items() if role in _REQUIRED or h != role]
    rows = read_records(path, table, required, [h for h in headers.values() if h not in required])
    # Many corpora keep the source's text in a column called "original". A column of single words
    # is not taken for that, since a word such as "x" may be meant as true.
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


def _is_filled(cell: str) -> bool:
    return cell.strip() not in ("", *MISSING)


def _read_wide(path: Path, table: Table, styles: Sequence[str], narrative: str) -> list[Row]:
    """A text for each filled cell. Without a `narrative` column, the first column names a row."""
    keys = {header_key(style): style for style in styles}
    records = []
    required = [*keys] if narrative == "narrative" else [narrative, *keys]
    for number, row in read_records(path, table, required, []):
        column = narrative if narrative in row else next(iter(row))
        label = f"row {number}" if column in keys else row[column]
        further = further_labels(row, [column, *keys])
        records += [
            (number, {"narrative": label, "author": style, "text": row[key]}, further)
            for key, style in keys.items()
            if _is_filled(row[key])
        ]
    return records


def _guess_wide(
    path: Path, table: Table, header: list[str], roles: dict[str, str]
) -> tuple[list[str], str] | None:
    """The styles and the narratives' column, if the table can be nothing but a wide one.

    That takes one column of distinct labels, and two or more of texts of a similar length.
    """
    names = {header_key(name): name for name in header if name.strip()}
    is_mapped = any(roles[role] != role for role in ("author", "text"))
    if len(names) < 3 or is_mapped or names.keys() & {"author", "text"}:
        return None
    try:
        rows = [row for _, row in read_records(path, table, [*names], [])]
    except MissingColumnError:
        return None
    lengths = {
        key: median(filled)
        for key in names
        if (filled := [len(words(row[key])) for row in rows if _is_filled(row[key])])
    }
    least = max(FEWEST_WORDS, LEAST_SHARE * max(lengths.values(), default=0))
    labels = [key for key in lengths if lengths[key] < least or key == roles["narrative"]]
    styles = [key for key in lengths if key not in labels]
    is_wide = (
        len(labels) == 1
        and len(styles) > 1
        and roles["narrative"] in (labels[0], "narrative")
        and len({row[labels[0]] for row in rows}) == len(rows)
        # A header as long as the texts below it is a text, and so the table has no header.
        and all(len(words(names[key])) < lengths[key] for key in styles)
        and all(row.keys() - {""} == names.keys() for row in rows)
    )
    return ([names[key] for key in styles], labels[0]) if is_wide else None


def _to_texts(path: Path, records: Iterable[Row], will_be_cut: bool, by: str) -> list[Text]:
    """Make a `Text` of each row, or say which row is wrong and how to mend it."""
    texts: list[Text] = []
    cells: set[tuple[str, str]] = set()
    repeats: Counter[tuple[str, str, str]] = Counter()
    rows: dict[str, int] = {}
    spellings: dict[tuple[str, str], str] = {}
    for number, record, labels in records:
        try:
            narrative, author = (clean_label(record[f], f, spellings) for f in FACTORS)
            group = labels.get(by, "")
            cells.add((narrative, author))
            repeats[place := (narrative, author, group)] += 1
            repeat = _repeat(record["repeat"]) if "repeat" in record else repeats[place]
            content = _text(record["text"], will_be_cut)
            text = Text(narrative, author, repeat, _original(record), content, labels, group)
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
