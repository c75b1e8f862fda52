"""Rows of cells from CSV, TSV, xlsx, Parquet and JSON files, as people save them."""

import csv
import io
import json
import math
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from narrative_layers.errors import UserError, first_line
from narrative_layers.limits import MAX_TABLE_BYTES

Line = tuple[int, list[str]]  # a row's number as a spreadsheet shows it, and its cells
Record = tuple[int, dict[str, str]]
HEADER_SEARCH_ROWS = 50


class MissingColumnError(UserError):
    def __init__(self, message: str, header: list[str]) -> None:
        super().__init__(message)
        self.header = header  # the row that looks most like one


def header_key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name.lstrip("\ufeff")).strip().casefold()


def read_records(
    path: Path, required: list[str], optional: list[str], encoding: str, sheet: str | None
) -> Iterator[Record]:
    """Each non-blank row with its number, keyed by `header_key`."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise UserError(f"{path} is over {MAX_TABLE_BYTES // 2**20} MB. Use a sample of it.")
    suffix = path.suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _json_records(path, _decode(path, encoding), required, optional)
    if suffix in (".parquet", ".pq"):
        return _parquet_records(path, required, optional)
    if suffix in (".xlsx", ".xlsm"):
        lines = _workbook_lines(path, required, sheet)
    elif suffix in (".csv", ".tsv", ".tab", ".txt"):
        lines = _delimited_lines(path, _decode(path, encoding), required)
    else:
        raise UserError(f"{path}: save the corpus as .csv, .tsv, .xlsx, .parquet, .json or .jsonl.")
    return _below_header(path, lines, required, optional)


def _decode(path: Path, encoding: str) -> str:
    advice = "Save the file as UTF-8, or set table.encoding (Excel uses cp1252 or utf-16)."
    try:
        text = path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise UserError(f"{path}, line {line}: this is not {encoding}. {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{path}, line {line}: a NUL byte is not {encoding} text. {advice}")
    return text


def _is_header(cells: Iterable[str], required: list[str]) -> bool:
    return set(required) <= set(map(header_key, cells))


def _no_header(place: str, required: list[str], seen: Iterable[Iterable[str]]) -> UserError:
    def likeness(cells: list[str]) -> tuple[int, int]:
        # A title above the header fills a cell or two. Of rows that tie, the first is taken.
        return len({*map(header_key, cells)} & {*required}), min(3, sum(map(bool, cells)))

    closest = max(map(list, seen), key=likeness, default=[])
    missing = [name for name in required if name not in map(header_key, closest)]
    return MissingColumnError(
        f"{place}: no column {', '.join(map(repr, missing))} among {str(closest)[:200]}. "
        "Rename the column, or give its header in table.columns. If each style has a column of "
        "its own, list those in table.styles.",
        closest,
    )


def _choose(
    path: Path, required: list[str], readers: dict[str, Callable[[], Iterator[Line]]]
) -> list[str]:
    """The ways of reading (delimiters or sheets) under which the header appears."""
    tops = {n: [c for _, c in islice(read(), HEADER_SEARCH_ROWS)] for n, read in readers.items()}
    found = [name for name, rows in tops.items() if any(_is_header(r, required) for r in rows)]
    if not found:
        top_down = chain.from_iterable(zip_longest(*tops.values(), fillvalue=[]))
        raise _no_header(str(path), required, filter(any, top_down))
    return found


def _delimited_lines(path: Path, text: str, required: list[str]) -> Iterator[Line]:
    csv.field_size_limit(MAX_TABLE_BYTES)

    def reader(delimiter: str, **options: Any) -> Callable[[], Iterator[Line]]:
        options |= {"delimiter": delimiter, "skipinitialspace": True}
        return lambda: enumerate(csv.reader(io.StringIO(text, newline=""), **options), 1)

    delimiter = _choose(path, required, {d: reader(d) for d in ",;\t|"})[0]
    # Plain TSV quotes nothing. Its quotation marks show by not pairing up, or by swallowing rows.
    quoted, plain = reader(delimiter, strict=True), reader(delimiter, quoting=csv.QUOTE_NONE)
    widths: list[int] = []
    try:
        widths.extend(len(cells) for _, cells in quoted())
    except csv.Error:
        if delimiter == "\t":
            return plain()
        raise UserError(
            f"{path}, row {len(widths) + 1}: the quotation marks do not pair up. "
            'Put the whole text in "...", and double each " inside it.'
        ) from None
    full = max(widths)
    if delimiter == "\t" and sum(len(cells) == full for _, cells in plain()) > widths.count(full):
        return plain()
    return quoted()


def _workbook_lines(path: Path, required: list[str], sheet: str | None) -> Iterator[Line]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def shown(cell: Any) -> str:
        if cell.value is None or cell.data_type == "e":
            return ""
        if cell.data_type == "n" and float(cell.value).is_integer():
            width = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 1
            return f"{int(cell.value):0{width}d}"
        return unescape(str(cell.value))

    def reader(page: Any) -> Callable[[], Iterator[Line]]:
        page.reset_dimensions()  # some programs record a wrong size, which would drop rows
        return lambda: enumerate(([shown(cell) for cell in row] for row in page.iter_rows()), 1)

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_TABLE_BYTES:
                raise UserError(f"{path} unpacks to over {MAX_TABLE_BYTES // 2**20} MB.")
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except zipfile.BadZipFile, KeyError, OSError:
        raise UserError(f"{path} is not a readable workbook. Save it again as .xlsx.") from None
    readers = {page.title: reader(page) for page in book.worksheets if sheet in (None, page.title)}
    if not readers:
        raise UserError(f"{path} has no sheet {sheet!r}. Set table.sheet from {book.sheetnames}.")
    found = _choose(path, required, readers)
    if len(found) > 1:
        raise UserError(f"{path}: the sheets {found} each hold a corpus. Set table.sheet.")
    return readers[found[0]]()


def _below_header(
    path: Path, lines: Iterator[Line], required: list[str], optional: list[str]
) -> Iterator[Record]:
    number, cells = next(line for line in lines if _is_header(line[1], required))
    header = [header_key(cell) for cell in cells]
    _check_unique(path, number, header, required + optional)
    while not header[-1]:
        header.pop()
    for number, cells in lines:
        if not any(map(str.strip, cells)) or _is_header(cells, required):
            continue
        if any(map(str.strip, cells[len(header) :])):
            raise UserError(
                f"{path}, row {number}: more cells than headers. Give each column a header, "
                'and put a text that holds the separator in "...".'
            )
        yield number, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _check_unique(path: Path, number: int, header: list[str], used: list[str]) -> None:
    for name in used:
        if header.count(name) > 1:
            raise UserError(f"{path}, row {number}: two columns are called {name!r}. Rename one.")


def _record(
    path: Path,
    number: int,
    pairs: Sequence[tuple[str, Any]],
    required: list[str],
    optional: list[str],
) -> Record:
    """A row of a format that names each value."""
    header = [header_key(name) for name, _ in pairs]
    if not _is_header(header, required):
        raise _no_header(f"{path}, row {number}", required, [[name for name, _ in pairs]])
    _check_unique(path, number, header, required + optional)
    record = {header_key(name): value for name, value in pairs}
    for name in required + optional:
        if isinstance(record.get(name), list | tuple | dict | float | bytes):
            raise UserError(f"{path}, row {number}: {name!r} is not text. Write it in quotes.")
    return number, {name: "" if value is None else str(value) for name, value in record.items()}


def _json_records(
    path: Path, text: str, required: list[str], optional: list[str]
) -> Iterator[Record]:
    parse = partial(json.loads, parse_int=str, parse_float=str, object_pairs_hook=tuple)
    advice = "Write one array of objects in a .json file, or one JSON object a line."
    is_array = path.suffix.lower() == ".json" and text.lstrip().startswith("[")
    try:
        rows = parse(text) if is_array else io.StringIO(text, newline=None)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: {error}. {advice}") from None
    for number, row in enumerate(rows, 1):
        if not is_array and not row.strip():
            continue
        try:
            pairs = row if is_array else parse(row)
            if not isinstance(pairs, tuple):
                raise ValueError("not an object")
            json.dumps(pairs, ensure_ascii=False).encode()  # refuses half a surrogate pair
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path}, row {number}: {error}. {advice}") from None
        yield _record(path, number, pairs, required, optional)


def _parquet_records(path: Path, required: list[str], optional: list[str]) -> Iterator[Record]:
    import pyarrow.parquet

    def plain(value: Any) -> Any:
        """pandas stores whole numbers as floats in a column that has a gap."""
        return f"{value:.15g}" if isinstance(value, float) and math.isfinite(value) else value

    too_large = UserError(f"{path} unpacks to over {MAX_TABLE_BYTES // 2**20} MB.")
    try:
        file = pyarrow.parquet.ParquetFile(path)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > MAX_TABLE_BYTES:
            raise too_large
        number = size = 0
        for batch in file.iter_batches(batch_size=16):
            # A text that is repeated is stored once, so the size above can be far too low.
            if (size := size + batch.nbytes) > MAX_TABLE_BYTES:
                raise too_large
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                number += 1
                pairs = list(zip(batch.schema.names, map(plain, row), strict=True))
                yield _record(path, number, pairs, required, optional)
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{path} is not a readable Parquet file: {first_line(error)}") from None
