"""CSV tables whose text stays text in a spreadsheet. An undefined value is an empty cell."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

Row = dict[str, Any]

_FORMULA = re.compile(r"'*[-=+@\t\r]")
_TEXT_COLUMNS = {"id", "encoder", "pooling", "space", "factor", "control", "note"} | {
    "level",
    "narrative",
    "author",
}


def defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return f"{value + 0.0:.9g}" if isinstance(value, float) else value


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _value(column: str, cell: str) -> Any:
    if column in _TEXT_COLUMNS:
        return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
    if not cell:
        return None
    return int(cell) if cell.isdigit() else float(cell)


def read_table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return [{c: _value(c, cell) for c, cell in row.items()} for row in csv.DictReader(file)]


def select(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]
