"""Keep every reply of a rewriter under the hash of its request, so that none is paid for twice.

A reply is looked for in the user's folder of JSON files, and then in the recordings, which hold one
reply a line. Replies in the older format 1 are read too: their request includes the token limit,
and did not ask the model to mark where its retelling starts and ends.
"""

import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from narrative_layers.errors import UserError
from narrative_layers.files import atomic, canonical, digest
from narrative_layers.rewrite import format1
from narrative_layers.rewrite.cleaning import Passage, extract
from narrative_layers.rewrite.tasks import Request, Task

FORMAT_VERSION = 2
_TRIAL_BYTES = 2**19  # written once, to see whether the disk has room


@dataclass(frozen=True)
class Reply:
    request: Request
    raw: str
    text: str  # the passage, as it was cut out on arrival
    finish_reason: str | None
    served_model: str
    prompt_tokens: int | None
    completion_tokens: int | None
    received: str
    sent: Request | None = None  # the body as it went out; None in format 1

    @property
    def asked_for_markers(self) -> bool:
        return self.sent is not None

    def passage(self, task: Task) -> Passage:
        if self.sent is None:
            return format1.passage(self.raw, self.text, task)
        return extract(self.raw, task.style)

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


def _stored_as(task: Task, attempt: int) -> Iterator[Request]:
    """Each request under which the reply to an attempt may be stored, the current one first."""
    for request in (task.request(attempt), format1.request(task, attempt)):
        yield request
        if task.rewriter.server_name:
            yield request | {"base_url": task.rewriter.base_url}


def read_recording(path: Path) -> list[Reply]:
    lines = path.read_bytes().splitlines()
    return [parse_reply(line, f"{path}, line {number},") for number, line in enumerate(lines, 1)]


class ReplyStore:
    def __init__(self, folder: Path, recordings: list[Path]) -> None:
        self.folder = folder
        self.recordings = recordings

    @cached_property
    def _indexed(self) -> dict[str, dict[int | None, Reply]]:
        """The replies that no file name leads to, by request and token limit: the recorded ones,
        and those in format 1, whose name depends on that limit."""
        replies = [reply for path in self.recordings for reply in read_recording(path)]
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

    def _get(self, request: Request) -> list[Reply]:
        """More than one only where format 1 has a reply for each of several token limits."""
        key = digest(request)
        if (path := self._path(key)).exists():
            return [self._read(path)]
        return list(self._indexed.get(key, {}).values())

    def replies_to(self, task: Task) -> tuple[list[Reply], int]:
        """The task's replies, oldest first, and the number of attempts that they took."""
        replies, attempts = [], 0
        while found := next(filter(None, map(self._get, _stored_as(task, attempts))), None):
            replies += found
            attempts += 1

        # Of the token limits in format 1, the one nearest to the task's counts as the newest.
        def distance(reply: Reply) -> int:
            return abs(int(reply.request.get("max_tokens", task.max_tokens)) - task.max_tokens)

        return sorted(replies, key=distance, reverse=True), attempts

    def copy_to_server_name(self, replies: Iterable[Reply], name: str) -> None:
        """File replies under `rewriter.server_name` too, so they outlive a change of address."""
        for reply in replies:
            if reply.request["base_url"] != name:
                self.put(replace(reply, request=reply.request | {"base_url": name}))

    def check_disk_space(self) -> None:
        """Fail on a full disk now, and not once replies have been paid for."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=self.folder) as trial:
            trial.write(os.urandom(_TRIAL_BYTES))  # zeros take no room on a compressing disk
            trial.flush()
            os.fsync(trial.fileno())

    def put(self, reply: Reply) -> None:
        path = self._path(digest(reply.request), ".json" if reply.sent is None else ".v2.json")
        with atomic(path) as scratch:
            scratch.write_text(reply.serialise() + "\n", encoding="utf-8")
