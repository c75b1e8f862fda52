"""The files behind each input of a study, and the hash by which a change in them is noticed."""

from pathlib import Path

from narrative_layers.config import Config
from narrative_layers.corpus.folder import list_files
from narrative_layers.files import digest, file_digest
from narrative_layers.project import locate


def files_in(config: Config, name: str) -> list[Path]:
    """The files that are read from an input: a folder's works, or the file itself."""
    if not (path := locate(name)).is_dir():
        return [path]
    reading = config.reading(name)
    files, _ = list_files(path, reading["files"], reading["metadata"], config.table.encoding)
    return [file.path for file in files]


def input_digest(config: Config, name: str) -> str:
    """The hash of a file's content, or of the names and content of a folder's works."""
    if not (path := locate(name)).is_dir():
        return file_digest(path)
    # A file's name need not be valid UTF-8, so it goes in escaped.
    return digest({ascii(str(f.relative_to(path))): file_digest(f) for f in files_in(config, name)})
