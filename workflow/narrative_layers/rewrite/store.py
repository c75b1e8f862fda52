"""Every reply received, by the digest of its request: the user's store, then the recordings."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from narrative_layers.errors import UserError
from narrative_layers.files import atomic, canonical, digest
from narrative_layers.rewrite.tasks import Request

FORMAT_VERSION = 1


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

    def serialise(self) -> str:
        body = asdict(self)
        return canonical({"format_version": FORMAT_VERSION, "checksum": digest(body), **body})


def parse_reply(data: bytes, place: str) -> Reply:
    try:
        body = json.loads(data)
        version, checksum = body.pop("format_version"), body.pop("checksum")
        if version > FORMAT_VERSION:
            raise UserError(f"{place} was written by a newer Narrative Layers. Upgrade this one.")
        if checksum == digest(body):
            return Reply(**body)
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise UserError(f"The stored reply {place} is damaged. Restore it, or delete it to ask again.")


class ReplyStore:
    def __init__(self, folder: Path, recordings: list[Path]) -> None:
        self.folder = folder
        self.recordings = recordings

    @cached_property
    def _recorded(self) -> dict[str, Reply]:
        replies = (
            parse_reply(line, f"{path}, line {number},")
            for path in self.recordings
            for number, line in enumerate(path.read_bytes().splitlines(), 1)
        )
        return {digest(reply.request): reply for reply in replies}

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"

    def get(self, request: Request) -> Reply | None:
        key = digest(request)
        path = self._path(key)
        if not path.exists():
            return self._recorded.get(key)
        reply = parse_reply(path.read_bytes(), str(path))
        if reply.request != request:
            raise UserError(f"The stored reply {path} answers another request. Delete it.")
        return reply

    def put(self, reply: Reply) -> None:
        with atomic(self._path(digest(reply.request))) as scratch:
            scratch.write_text(reply.serialise() + "\n", encoding="utf-8")
