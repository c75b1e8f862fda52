"""Read the user's table from CSV, TSV, xlsx, Parquet or JSON; `read_records` is the entry point.
People save tables in many ways, so the delimiter, the sheet and the header row are searched for."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from narrative_layers.corpus.json_rows import Pairs, json_rows
from narrative_layers.corpus.settings import Table
from narrative_layers.errors import UserError, first_line
from narrative_layers.files import decoded_pieces
from narrative_layers.limits import MAX_TABLE_BYTES, MAX_TEXTS

Line = tuple[int, list[str]]  # a row's number as a spreadsheet shows it, and its cells
Record = tuple[int, dict[str, str]]  # the same, with each cell under its `header_key`
HEADER_SEARCH_ROWS = 50
ENCODING_ADVICE = (
    "Save the file as UTF-8, or set table.encoding. Excel and older books mostly use cp1252."
)


class MissingColumnError(UserError):
    def __init__(self, message: str, header: list[str]) -> None:
        super().__init__(message)
        self.header = header  # the row that looks most like one


def header_key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name.lstrip("\ufeff")).strip().casefold()


def read_records(
    path: Path, table: Table, required: list[str], optional: list[str]
) -> list[Record]:
    """Each non-blank row with its number. `required` and `optional` are the headers in use."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise UserError(f"{path} is over {MAX_TABLE_BYTES // 2**20} MB. Use a sample of it.")
    pieces, used = decoded_pieces(path, table.encoding, ENCODING_ADVICE), required + optional
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".tab" | ".txt":
            lines = _delimited_lines(path, "".join(pieces), required)
            rows = _below_header(path, lines, required, used)
        case ".xlsx" | ".xlsm":
            rows = _below_header(path, _workbook_lines(path, required, table.sheet), required, used)
        case ".json" | ".jsonl" | ".ndjson":
            rows = (_record(path, *row, required, used) for row in json_rows(path, pieces))
        case ".parquet" | ".pq":
            rows = (_record(path, *row, required, used) for row in _parquet_rows(path))
        case _:
            raise UserError(
                f"{path}: save the corpus as .csv, .tsv, .xlsx, .parquet, .json or .jsonl."
            )
    if len(records := list(islice(rows, MAX_TEXTS + 1))) > MAX_TEXTS:
        raise UserError(f"{path} is past the limit of {MAX_TEXTS:,} rows. Use a sample of it.")
    return records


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


def _fitting_readers(
    path: Path, required: list[str], readers: dict[str, Callable[[], Iterator[Line]]]
) -> list[str]:
    """Each reader tries one delimiter or sheet. These are the ones that find the header."""
    tops = {n: [c for _, c in islice(read(), HEADER_SEARCH_ROWS)] for n, read in readers.items()}
    found = [name for name, rows in tops.items() if any(_is_header(r, required) for r in rows)]
    if not found:
        top_down = chain.from_iterable(zip_longest(*tops.values(), fillvalue=[]))
        raise _no_header(str(path), required, filter(any, top_down))
    return found


def _widths(lines: Iterator[Line]) -> tuple[list[int], bool]:
    """The number of cells in each row that can be read, and whether all can."""
    widths: list[int] = []
    try:
        widths.extend(len(cells) for _, cells in lines)
    except csv.Error:
        return widths, False
    return widths, True


def _delimited_lines(path: Path, text: str, required: list[str]) -> Iterator[Line]:
    csv.field_size_limit(MAX_TABLE_BYTES)

    def reader(source: str, delimiter: str, **options: Any) -> Callable[[], Iterator[Line]]:
        options |= {"delimiter": delimiter, "skipinitialspace": True}
        return lambda: enumerate(csv.reader(io.StringIO(source, newline=""), **options), 1)

    # R's write.table quotes every header, separates by spaces unless told otherwise, and writes a
    # quotation mark as \".
    may_be_from_r = bool(re.match(r'(?:"[^"\r\n]*"[,;\t| ]?)++[\r\n]', text))
    delimiters = ",;\t|" + " " * may_be_from_r
    delimiter = _fitting_readers(path, required, {d: reader(text, d) for d in delimiters})[0]
    if may_be_from_r:
        for source in dict.fromkeys([text, text.replace('\\"', '""')]):
            widths, is_whole = _widths((quoted := reader(source, delimiter, strict=True))())
            if is_whole and len(set(widths[1:]) - {0}) == 1:
                # R may also put a quoted name before each row, with no header above those names.
                _, header = next(lines := quoted())
                ends_in_delimiter = text.rstrip("\r\n").endswith(delimiter)
                is_wider = widths[1] == widths[0] + 1 and not ends_in_delimiter
                is_named = is_wider and re.match(r'[^\r\n]*[\r\n]+"', text)
                return chain([(1, [""] * bool(is_named) + header)], lines)
    # Plain TSV quotes nothing, so its quotation marks belong to the texts. Such a file is known by
    # what happens when they are read as quoting: they do not pair up, or they swallow whole rows.
    quoted = reader(text, delimiter, strict=True)
    plain = reader(text, delimiter, quoting=csv.QUOTE_NONE)
    widths, is_whole = _widths(quoted())
    if delimiter == "\t" and not may_be_from_r:
        full = max(widths, default=0)
        if not is_whole or sum(len(cells) == full for _, cells in plain()) > widths.count(full):
            return plain()
    if not is_whole:
        raise UserError(
            f"{path}, row {len(widths) + 1}: the quotation marks do not pair up. "
            'Put the whole text in "...", and double each " inside it.'
        )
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
    found = _fitting_readers(path, required, readers)
    if len(found) > 1:
        raise UserError(f"{path}: the sheets {found} each hold a corpus. Set table.sheet.")
    return readers[found[0]]()


def _below_header(
    path: Path, lines: Iterator[Line], required: list[str], used: list[str]
) -> Iterator[Record]:
    number, cells = next((line for line in lines if _is_header(line[1], required)), (0, []))
    if not cells:
        raise UserError(
            f"{path}: the header is in quotation marks, but those below do not pair up."
        )
    header = [header_key(cell) for cell in cells]
    _check_unique(path, number, header, used)
    # Two further columns may share a header. The second gets its number added, to keep both.
    header = [f"{h} {i + 1}" if h and header.index(h) < i else h for i, h in enumerate(header)]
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


def _record(path: Path, number: int, pairs: Pairs, required: list[str], used: list[str]) -> Record:
    """A row of JSON or Parquet, in which each value comes with its name."""
    header = [header_key(name) for name, _ in pairs]
    if not _is_header(header, required):
        raise _no_header(f"{path}, row {number}", required, [[name for name, _ in pairs]])
    _check_unique(path, number, header, used)
    record = {header_key(name): value for name, value in pairs}
    for name in used:
        if isinstance(record.get(name), list | tuple | dict | float | bytes):
            raise UserError(f"{path}, row {number}: {name!r} is not text. Write it in quotes.")
    if "format version" in record and isinstance(record.get("labels", ()), tuple):
        # It is a line of our own corpus.jsonl, so its labels are unpacked.
        labels = {header_key(name): value for name, value in record.pop("labels", ())}
        record = labels | {k: v for k, v in record.items() if k not in ("id", "format version")}
    return number, {
        name: "" if value is None else str(value)
        for name, value in record.items()
        if not isinstance(value, list | tuple | dict | float | bytes)
    }


def _parquet_rows(path: Path) -> Iterator[tuple[int, Pairs]]:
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
                yield number, tuple(zip(batch.schema.names, map(plain, row), strict=True))
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{path} is not a readable Parquet file: {first_line(error)}") from None
