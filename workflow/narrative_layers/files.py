"""Atomic writes, content hashes and users' text files."""

import codecs
import hashlib
import json
import os
import re
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import webencodings

from narrative_layers.errors import UserError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a scratch path that becomes `path` only once it is complete and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False, allow_nan=False)


def digest(value: Any) -> str:
    return hashlib.sha256(canonical(value).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def slug(name: str) -> str:
    """A model's name as a folder name."""
    safe = re.sub(r"[^A-Za-z0-9._-]", "_", name.replace("/", "--")).strip("._-")
    return safe if 0 < len(safe) <= 100 else f"{safe[-80:].lstrip('._-')}{digest(name)[:12]}"


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)
    path.write_text(text + "\n", encoding="utf-8")


def tidy(text: str) -> str:
    """Remove the differences that editors and systems add to the same text."""
    lines = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ").splitlines()
    return "\n".join(line.rstrip() for line in lines).strip()


def printable(text: str) -> str:
    """Without the characters that a terminal would take for commands."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def decoded_pieces(path: Path, encoding: str, advice: str) -> Iterator[str]:
    """A file's text, a megabyte at a time. A byte-order mark overrules the encoding."""
    line, codec = 1, webencodings.Encoding(encoding, codecs.lookup(encoding))
    with path.open("rb") as file:
        try:
            pieces, _ = webencodings.iter_decode(
                iter(lambda: file.read(2**20), b""), codec, "strict"
            )
            for piece in pieces:
                before, nul, _ = piece.partition("\0")
                line += before.count("\n")
                if nul:
                    raise UserError(f"{path}, line {line}: a NUL byte is not text. {advice}")
                yield piece
        except UnicodeDecodeError as error:
            line += error.object[: error.start].count(b"\n")
            raise UserError(
                f"{path}, line {line}: this is not {encoding.upper()}. {advice}"
            ) from None


def read_text(path: Path) -> str:
    """Read an excerpt or a prompt."""
    if not (text := tidy("".join(decoded_pieces(path, "utf-8", "Save it as UTF-8.")))):
        raise UserError(f"{path} is empty. Put the text in it.")
    return text
