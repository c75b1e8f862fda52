"""What Snakemake's rewrite jobs call. Each writes one text from the store of replies. They share
one `Session`, so that the missing replies are requested together, by whichever job comes first."""

import threading
from collections.abc import Iterable
from pathlib import Path

from narrative_layers.config import Config
from narrative_layers.files import write_json
from narrative_layers.rewrite.history import look_up, open_store
from narrative_layers.rewrite.tasks import Task


class Session:
    def __init__(self, config: Config, server_log: Path) -> None:
        self.config = config
        self.store = open_store(config)
        self.server_log = server_log
        self.scheduled: list[Task] = []  # the texts that Snakemake will ask for in this run
        self.stop = threading.Event()
        self._fetching = threading.Lock()
        self._failure: Exception | None = None

    def missing(self, tasks: Iterable[Task]) -> list[Task]:
        return [task for task in tasks if look_up(task, self.store).text is None]

    def fetch(self, tasks: Iterable[Task]) -> None:
        with self._fetching:
            if self._failure:
                raise self._failure.with_traceback(None)
            try:
                if missing := self.missing(tasks):
                    # Importing openai takes longer than a hundred recorded jobs.
                    from narrative_layers.rewrite.fetching import fetch

                    fetch(missing, self.config, self.store, self.server_log, self.stop)
            except Exception as error:
                self._failure = error
                raise

    def rewrite(self, task: Task, output: str, log: str) -> None:
        """Write the task's text. The first job to lack a reply asks for all the scheduled ones,
        so that the requests in flight are not limited to the number of cores."""
        history = look_up(task, self.store)
        if history.text is None:
            self.fetch(self.scheduled or [task])
            history = look_up(task, self.store)
        assert history.text is not None
        if name := task.rewriter.server_name:
            self.store.copy_to_server_name(history.replies, name)
        faults = [fault.label for fault in history.faults]
        record = {
            "narrative": task.narrative,
            "author": task.author,
            "repeat": task.repeat,
            "original": task.original,
            "text": history.text,
            "labels": {"rewriter": task.group} if task.group else {},
            "group": task.group,
            "excerpt": task.excerpt,
            "faults": faults,
            "asked_for_markers": any(reply.asked_for_markers for reply in history.replies[-1:]),
            "served_model": history.replies[-1].served_model if history.replies else None,
            "prompt_tokens": sum(reply.prompt_tokens or 0 for reply in history.replies),
            "completion_tokens": sum(reply.completion_tokens or 0 for reply in history.replies),
        }
        write_json(Path(output), record)
        write_json(Path(log), {"replies": len(history.replies), "rejected as": faults})
