"""The corpus from the user's own table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from narrative_layers.corpus.sheets import Record, header_key, read_records
from narrative_layers.errors import UserError
from narrative_layers.files import tidy
from narrative_layers.formats.corpus import FACTORS, Text
from narrative_layers.limits import MAX_CELLS, MAX_TEXT_CHARACTERS, MAX_TEXTS

_REQUIRED = (*FACTORS, "text")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


def read_texts(path: Path, columns: dict[str, str], encoding: str, sheet: str | None) -> list[Text]:
    headers = {role: header_key(name) for role, name in columns.items()}
    # A column that the config maps must be there, even an optional one.
    required = [h for role, h in headers.items() if role in _REQUIRED or h != role]
    optional = [h for h in headers.values() if h not in required]
    records = read_records(path, required, optional, encoding, sheet)
    by_role = ((n, {role: r[h] for role, h in headers.items() if h in r}) for n, r in records)
    texts = _checked(path, by_role)
    if len(texts) < 2:
        raise UserError(f"{path} has {len(texts)} texts below its header. A study needs two.")
    return texts


def _checked(path: Path, records: Iterable[Record]) -> list[Text]:
    texts: list[Text] = []
    cells: Counter[tuple[str, str]] = Counter()
    rows: dict[str, int] = {}
    spellings: dict[tuple[str, str], str] = {}
    for number, record in records:
        try:
            narrative, author = (_label(record, factor, spellings) for factor in FACTORS)
            cells[narrative, author] += 1
            repeat = _repeat(record["repeat"]) if "repeat" in record else cells[narrative, author]
            text = Text(narrative, author, repeat, _original(record), _text(record["text"]))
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


def _label(record: dict[str, str], factor: str, spellings: dict[tuple[str, str], str]) -> str:
    label = " ".join(re.sub("[\u200b\ufeff]", "", tidy(record[factor])).split())
    if not label:
        raise ValueError(f"the {factor} is empty. Fill it in (unmerge cells), or delete the row")
    if any(unicodedata.category(character) == "Cc" for character in label):
        raise ValueError(f"the {factor} {label!r} holds a control character. Remove it")
    if (earlier := spellings.setdefault((factor, label.casefold()), label)) != label:
        raise ValueError(
            f"the {factor} {label!r} differs from {earlier!r} only in case. "
            "Spell them alike, or more differently"
        )
    return label


def _repeat(cell: str) -> int:
    if not (number := re.fullmatch(r"(\d{1,9})(?:[.,]0{1,2})?", cell.strip())):
        raise ValueError(f"the repeat is {cell!r}. Write a whole number, or remove the column")
    return int(number[1])


def _original(record: dict[str, str]) -> bool:
    cell = record.get("original", "")
    if cell.strip().casefold() not in _TRUTH:
        raise ValueError(f"'original' is {cell[:40]!r}. Write true or false, or rename the column")
    return _TRUTH[cell.strip().casefold()]


def _text(cell: str) -> str:
    if len(cell) > MAX_TEXT_CHARACTERS:
        raise ValueError(f"the text is over {MAX_TEXT_CHARACTERS:,} characters. Split it")
    if not (text := tidy(cell)):
        raise ValueError("the text is empty. Fill it in, or delete the row")
    return text
