"""List the books in the user's folder, with labels such as the author and the narrative. Labels
come from a file's name, the pattern in `files`, and the table in `metadata`; the later one wins."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from narrative_layers.corpus.bounds import Bounds
from narrative_layers.corpus.labels import MISSING, further_labels, some_of
from narrative_layers.corpus.patterns import Labels, match_paths, suggest_pattern
from narrative_layers.corpus.settings import Table
from narrative_layers.corpus.sheets import MissingColumnError, read_records
from narrative_layers.corpus.tei import is_tei
from narrative_layers.errors import UserError
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.limits import MAX_BOOK_BYTES, MAX_FILES, MAX_FOLDER_BYTES

# Hidden files, editors' lock files, macOS's leftovers from a zip, READMEs and licences.
_NOT_A_WORK = re.compile(r"(?i)\.(?!\.)|~|__MACOSX$|read[-_ ]?me([-_.]\S*)?$|licen[cs]e(\.\w+)?$")
_XML = (".xml", ".tei")
_DOCUMENTS = (".docx", ".doc", ".odt", ".rtf", ".pdf", ".epub", ".mobi")


@dataclass(frozen=True)
class File:
    path: Path
    name: str  # its path inside the folder
    size: int  # in bytes
    is_tei: bool
    labels: Labels  # the author and the narrative among them, unless a TEI header is to give those
    bounds: Bounds


def _names(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[str]:
    if (real := folder.resolve()) in above:  # a link that leads in a circle
        return
    try:
        entries = [entry for entry in os.scandir(folder) if not _NOT_A_WORK.match(entry.name)]
    except OSError as error:
        raise UserError(f"{folder} cannot be read: {error.strerror}.") from None
    for entry in entries:
        if entry.is_dir():
            yield from (f"{entry.name}/{name}" for name in _names(Path(entry), (*above, real)))
        else:
            yield entry.name


def _natural_order(name: str) -> list[str]:
    """So that volume 10 follows volume 9."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(9), name), name]


def _labels_from_name(name: str) -> Labels:
    """From AUTHOR_TITLE.txt or AUTHOR/TITLE.txt."""
    path = PurePosixPath(name)
    author, title = (path.parent.name, path.stem) if "/" in name else path.stem.partition("_")[::2]
    fits = name.count("/") < 2 and author.strip() and title.strip()
    return {"author": author, "narrative": title} if fits else {}


def _read_metadata(table: Path, encoding: str, folder: Path, names: list[str]) -> dict[str, Labels]:
    """Each file's row. A row may leave out its file's extension, or the folders above it."""
    known: dict[str, set[str]] = {}
    for name in names:
        path = PurePosixPath(unicodedata.normalize("NFC", name))
        for form in (path, path.with_suffix(""), path.name, path.stem):
            known.setdefault(str(form), set()).add(name)
    rows: dict[str, Labels] = {}
    try:
        records = read_records(
            table, Table(encoding=encoding), ["file"], [*FACTORS, "start", "end"]
        )
    except MissingColumnError as error:
        raise UserError(
            f"{table}: no column 'file' among {str(error.header)[:200]}. Give that header to the "
            "column of file names."
        ) from None
    for number, record in records:
        row = {k: v for k, v in further_labels(record, ()).items() if v not in MISSING}
        given = row.pop("file", "").replace("\\", "/").removeprefix("./")
        fitting = known.get(given) or known.get(given.removeprefix(f"{folder.name}/"), set())
        fitting = fitting & {given} or fitting  # a whole path wins over a bare name
        place = f"{table}, row {number}: {given!r}"
        if not fitting:
            raise UserError(
                f"{place} is not a file in {folder}. Correct the name, or delete the row."
            )
        if len(fitting) > 1:
            raise UserError(
                f"{place} could be any of {some_of(sorted(fitting))}. Give its whole path."
            )
        if rows.setdefault(fitting.copy().pop(), row) is not row:
            raise UserError(f"{place} has an earlier row too. Keep one.")
    return rows


def _advice(names: list[str]) -> str:
    if all(name.lower().endswith(_DOCUMENTS) for name in names):
        return "Save each as plain text or TEI"
    return (
        "Name each work AUTHOR_TITLE.txt or AUTHOR/TITLE.txt, label the files in a table with the "
        f'setting metadata, or describe their paths, as in files: "{suggest_pattern(names)}"'
    )


def _check_sizes(folder: Path, files: list[File]) -> None:
    if (largest := max(files, key=lambda file: file.size)).size > MAX_BOOK_BYTES:
        raise UserError(f"{largest.path} is over {MAX_BOOK_BYTES // 2**20} MB. Split it.")
    if sum(file.size for file in files) > MAX_FOLDER_BYTES:
        raise UserError(f"{folder} holds over {MAX_FOLDER_BYTES // 2**30} GB. Use a sample of it.")


def list_files(
    folder: Path, pattern: str | None, table: str | None, encoding: str
) -> tuple[list[File], list[str]]:
    """The files to read, and the names of those that are passed over.

    `pattern` is the setting `files`, and `table` the setting `metadata`.
    """
    names = sorted(islice(_names(folder), MAX_FILES + 1), key=_natural_order)
    if len(names) > MAX_FILES:
        raise UserError(f"{folder} has over {MAX_FILES:,} files. Use a sample of them.")
    rows = {}
    if table:
        rows = _read_metadata(Path(table), encoding, folder, names)
        names = [name for name in names if (folder / name).resolve() != Path(table).resolve()]
    if pattern:
        chosen = match_paths(pattern, names)
    else:
        usual = (".txt", *_XML)
        chosen = {name: {} for name in names if name in rows or name.lower().endswith(usual)}
    files, unlabelled = [], []
    for name, fields in chosen.items():
        if not (path := folder / name).is_file():
            raise UserError(f"{path} is a broken link, or not a file. Mend or remove it.")
        is_xml = name.lower().endswith(_XML)
        if name.lower().endswith(_DOCUMENTS) or (is_xml and not is_tei(path)):
            continue
        labels = ({} if is_xml else _labels_from_name(name)) | further_labels(fields, ())
        labels |= (row := rows.get(name, {}))
        bounds = Bounds(*(labels.pop(key) if key in row else "" for key in ("start", "end")))
        if not is_xml and not labels.keys() >= {*FACTORS}:
            unlabelled.append(name)
        files.append(File(path, name, path.stat().st_size, is_xml, labels, bounds))
    if unlabelled:
        raise UserError(
            f"{folder}: these files have no author and title: {some_of(unlabelled, 5)}. "
            f"{_advice(names)}."
        )
    if not files:
        fitting = f" that fit {pattern!r}" if pattern else ""
        others = f" These were passed over: {some_of(names, 5)}. {_advice(names)}." if names else ""
        raise UserError(f"{folder} holds no works{fitting}.{others}")
    _check_sizes(folder, files)
    read = {file.name for file in files}
    return files, [name for name in names if name not in read]
