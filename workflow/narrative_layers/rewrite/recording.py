"""Copy a study's replies from the store to a recording: a file with one reply a line, from which
others can rerun the study without the rewriter. Replies that are already recorded stay."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from narrative_layers.errors import UserError
from narrative_layers.files import atomic, digest
from narrative_layers.formats.keys import public_name
from narrative_layers.rewrite.history import look_up
from narrative_layers.rewrite.store import Reply, ReplyStore, read_recording
from narrative_layers.rewrite.tasks import Task


def _identity(reply: Reply) -> str:
    return digest([reply.request, reply.raw, reply.received])


def _published(reply: Reply) -> Reply:
    """A server such as llama.cpp names its model by the file's whole path."""
    return replace(reply, served_model=public_name(reply.served_model))


def record(tasks: Iterable[Task], store: ReplyStore, stem: Path) -> None:
    """Write STEM.jsonl with the replies used, and STEM.rejected.jsonl with those before them."""
    used, rejected = (stem.with_name(stem.name + end) for end in (".jsonl", ".rejected.jsonl"))
    current: dict[Path, list[Reply]] = {used: [], rejected: []}
    for task in tasks:
        history = look_up(task, store)
        if history.text is None:
            raise UserError(
                f"The reply for {task} is neither in {store.folder} nor in a recording, so nothing "
                "was recorded. Restore the store, or run with --forceall to ask for it again."
            )
        current[rejected] += history.replies[:-1]
        current[used] += history.replies[-1:]

    # What is already recorded stays. If the study has another reply to the same request, the store
    # must prefer that one, and it prefers what it reads last. So the old reply goes to the top of
    # STEM.jsonl, which is read first.
    in_study = [reply for replies in current.values() for reply in replies]
    identities, requests = set(map(_identity, in_study)), {digest(r.request) for r in in_study}
    earlier: dict[Path, list[Reply]] = {used: [], rejected: []}
    for path in earlier:
        for reply in read_recording(path) if path.exists() else []:
            if _identity(reply) not in identities:
                earlier[used if digest(reply.request) in requests else path].append(reply)

    # A reply may move from one file to the other, so neither is replaced until both are written.
    with ExitStack() as stack:
        for path, replies in current.items():
            lines = (f"{_published(reply).serialise()}\n" for reply in earlier[path] + replies)
            stack.enter_context(atomic(path)).write_text("".join(lines), encoding="utf-8")
