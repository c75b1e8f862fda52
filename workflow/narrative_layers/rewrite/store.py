"""Every reply received, by the digest of its request: the user's store, then the recordings."""

import json
import os
import tempfile
from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from narrative_layers.errors import UserError
from narrative_layers.files import atomic, canonical, digest
from narrative_layers.rewrite.tasks import Request

FORMAT_VERSION = 2
_ROOM_BYTES = 2**19


@dataclass(frozen=True)
class Reply:
    request: Request
    raw: str
    text: str
    finish_reason: str | None
    served_model: str
    prompt_tokens: int | None
    completion_tokens: int | None
    received: str
    sent: Request | None = None  # the body as it went out; in format 1, `request` says it all

    def serialise(self) -> str:
        body, version = asdict(self), FORMAT_VERSION
        if self.sent is None:
            del body["sent"]
            version = 1
        return canonical({"format_version": version, "checksum": digest(body), **body})


def parse_reply(data: bytes, place: str) -> Reply:
    try:
        body = json.loads(data)
        version, checksum = body.pop("format_version"), body.pop("checksum")
        if version > FORMAT_VERSION:
            raise UserError(f"{place} was written by a newer Narrative Layers. Upgrade this one.")
        if checksum == digest(body):
            return Reply(**body)
    except ValueError, KeyError, TypeError, AttributeError:
        pass
    raise UserError(f"The stored reply {place} is damaged. Restore it, or delete it to ask again.")


class ReplyStore:
    def __init__(self, folder: Path, recordings: list[Path]) -> None:
        self.folder = folder
        self.recordings = recordings

    @cached_property
    def _indexed(self) -> dict[str, dict[int | None, Reply]]:
        """The replies that no file name leads to, by request and token limit: the recorded ones,
        and those in format 1, whose name depends on that limit."""
        replies = [
            parse_reply(line, f"{path}, line {number},")
            for path in self.recordings
            for number, line in enumerate(path.read_bytes().splitlines(), 1)
        ]
        replies += map(self._read, self.folder.glob(f"*/{'?' * 64}.json"))
        index: dict[str, dict[int | None, Reply]] = defaultdict(dict)
        for reply in replies:
            request = dict(reply.request)
            limit = request.pop("max_tokens", None)
            index[digest(request)][limit] = reply
        return index

    def _path(self, key: str, suffix: str = ".v2.json") -> Path:
        return self.folder / key[:2] / f"{key}{suffix}"

    def _read(self, path: Path) -> Reply:
        reply = parse_reply(path.read_bytes(), str(path))
        if not path.name.startswith(digest(reply.request)):
            raise UserError(f"The stored reply {path} answers another request. Delete it.")
        return reply

    def get(self, request: Request) -> list[Reply]:
        """More than one only where format 1 asked again under another token limit."""
        key = digest(request)
        if (path := self._path(key)).exists():
            return [self._read(path)]
        return list(self._indexed.get(key, {}).values())

    def check_room(self) -> None:
        """Fail on a full disk now, and not once replies have been paid for."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=self.folder) as trial:
            trial.write(os.urandom(_ROOM_BYTES))  # zeros take no room on a compressing disk
            trial.flush()
            os.fsync(trial.fileno())

    def put(self, reply: Reply) -> None:
        path = self._path(digest(reply.request), ".json" if reply.sent is None else ".v2.json")
        with atomic(path) as scratch:
            scratch.write_text(reply.serialise() + "\n", encoding="utf-8")
