"""Which files of a folder are works, and by whom."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from narrative_layers.errors import UserError
from narrative_layers.files import digest, file_digest
from narrative_layers.limits import MAX_BOOK_BYTES, MAX_FILES, MAX_FOLDER_BYTES

FORMS = "AUTHOR_TITLE.txt or AUTHOR/TITLE.txt"
_NOT_A_WORK = re.compile(r"(?i)[.~]|__MACOSX$|read[-_ ]?me(?![a-z])|licen[cs]e(\.\w+)?$")


@dataclass(frozen=True)
class Work:
    path: Path
    author: str
    title: str
    size: int  # in bytes


def _visible(folder: Path) -> Iterator[Path]:
    try:
        yield from (path for path in folder.iterdir() if not _NOT_A_WORK.match(path.name))
    except OSError as error:
        raise UserError(f"{folder} cannot be read: {error.strerror}.") from None


def _entries(folder: Path) -> Iterator[Path]:
    for path in _visible(folder):
        yield from _visible(path) if path.is_dir() else [path]


def list_works(folder: Path) -> tuple[list[Work], list[Path]]:
    """The works in the order of their names, and the files that are not .txt."""
    works, others, misnamed = [], [], []
    for count, path in enumerate(_entries(folder), 1):
        if count > MAX_FILES:
            raise UserError(f"{folder} has over {MAX_FILES:,} files. Use a sample of them.")
        author, _, title = path.stem.partition("_")
        if path.parent != folder:
            author, title = path.parent.name, path.stem
        if path.suffix.lower() != ".txt" and not path.is_dir():
            others.append(path)
        elif not (author.strip() and title.strip()) or path.is_dir():
            misnamed.append(path)
        elif not path.is_file():
            raise UserError(f"{path} is a broken link, or not a file. Mend or remove it.")
        else:
            works.append(Work(path, author, title, path.stat().st_size))
    if misnamed:
        raise UserError(
            f"{folder}: name each work {FORMS}. Rename these, or move them out: "
            f"{some_of([str(path.relative_to(folder)) for path in misnamed])}."
        )
    if not works:
        raise UserError(f"{folder} holds no works. Save each as plain text, named {FORMS}.")
    if (largest := max(works, key=lambda work: work.size)).size > MAX_BOOK_BYTES:
        raise UserError(f"{largest.path} is over {MAX_BOOK_BYTES // 2**20} MB. Split it.")
    if sum(work.size for work in works) > MAX_FOLDER_BYTES:
        raise UserError(f"{folder} holds over {MAX_FOLDER_BYTES // 2**30} GB. Use a sample of it.")
    return sorted(works, key=lambda work: (work.author, work.title, work.path)), others


def some_of(names: list[str], most: int = 10) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(sorted(names)[:most]) + rest


def files_in(path: Path) -> list[Path]:
    """The files that are read from an input: a folder's works, or the file itself."""
    return [work.path for work in list_works(path)[0]] if path.is_dir() else [path]


def input_digest(path: Path) -> str:
    """The hash of a file's content, or of the names and content of a folder's works."""
    if not path.is_dir():
        return file_digest(path)
    # A file's name need not be valid UTF-8, so it goes in escaped.
    return digest({ascii(str(f.relative_to(path))): file_digest(f) for f in files_in(path)})
