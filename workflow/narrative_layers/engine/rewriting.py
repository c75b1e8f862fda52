"""The jobs that run inside Snakemake's own process, where they share one rewriting session."""

import signal
import threading
from functools import cached_property
from pathlib import Path
from types import FrameType

from snakemake.iocontainers import Wildcards
from snakemake.workflow import Workflow

from narrative_layers.config import Config
from narrative_layers.engine import internals
from narrative_layers.engine.code_hash import code_hash
from narrative_layers.engine.console import explaining_once, refusing_bad_input
from narrative_layers.files import digest, read_json
from narrative_layers.formats.evidence import ALPHA
from narrative_layers.formats.origins import Prompts
from narrative_layers.rewrite.plan import describe_plan, expected_reply_tokens, warn_of_small_design
from narrative_layers.rewrite.preview import choose_preview, describe_preview
from narrative_layers.rewrite.recording import record
from narrative_layers.rewrite.session import Session
from narrative_layers.rewrite.tasks import Task, by_rewriter, plan_tasks
from narrative_layers.versions import installed_versions


def _show(text: str, log: str) -> None:
    print(text, flush=True)
    Path(log).write_text(f"{text}\n", encoding="utf-8")


class Rewriting:
    def __init__(self, config: Config, workflow: Workflow, results: Path) -> None:
        self.config, self.workflow, self.results = config, workflow, results
        self.tasks = plan_tasks(config)
        self.session = Session(config, results / "logs/server.log")
        self.files = [f"<results>/rewrites/{task}.json" for task in self.tasks.values()]

    def _task(self, wildcards: Wildcards) -> Task:
        return self.tasks[f"{wildcards.narrative}/{wildcards.author}/{wildcards.repeat}"]

    @cached_property
    def _software(self) -> str:
        # Two modules are left out, so that editing them reruns nothing. A task's fingerprint has
        # its settings already, and the code that fetches replies cannot change a stored one.
        code = code_hash("rewrite.session", without=("config", "rewrite.fetching"))
        return digest([code, installed_versions()])

    def key(self, wildcards: Wildcards) -> str:
        """All that one rewrite depends on."""
        return self._task(wildcards).fingerprint + self._software

    def prompts(self) -> dict[str, Prompts]:
        """For the provenance, by group. There are none in a study of the user's own texts."""
        found: dict[str, Prompts] = {}
        for own in by_rewriter(self.tasks.values()):
            templates = {role: prompt.template for role, prompt in own[0].prompts.items()}
            system, template = templates.get("system"), templates["user"]
            voices = {task.style: task.voice for task in own if task.voice and not task.original}
            found[own[0].group] = {"system": system, "template": template, "voices": voices}
        return found

    def described(self) -> dict[str, dict[str, str]]:
        """By group and author: what the prompt says of that style alone."""
        return {
            own[0].group: {task.author: f"{task.style} {task.voice}" for task in own}
            for own in by_rewriter(self.tasks.values())
        }

    def in_this_process(self, wildcards: Wildcards) -> list[str]:
        """An input function that names no file, and keeps the job with the session."""
        internals.run_jobs_in_threads(self.workflow)
        return []

    def prepare(self, wildcards: Wildcards) -> list[str]:
        """An input function. On a cluster, a rewrite may have to wait for a `generate` job."""
        internals.run_jobs_in_threads(self.workflow)
        receipt = self._receipts.get(self._task(wildcards).fingerprint)
        return [f"<results>/work/generated/{receipt}"] if receipt else []

    @cached_property
    def _missing(self) -> list[Task]:
        """The tasks that a model on this machine or cluster has yet to write."""
        with refusing_bad_input():
            return self.session.missing(t for t in self.tasks.values() if not t.rewriter.base_url)

    @cached_property
    def _receipts(self) -> dict[str, str]:
        """The name of the receipt that each task waits for, by the task's fingerprint.

        A receipt is a `generate` job's output: a list of the tasks whose replies it stored. A task
        keeps its receipt afterwards, because Snakemake reruns a job whose set of inputs changes.
        """
        earlier = sorted(self.results.glob("work/generated/*.json"))
        receipts = {task: path.name for path in earlier for task in read_json(path)}
        if not internals.submits_to_cluster(self.workflow):
            return receipts
        wanted = sorted(task.fingerprint for task in self._missing)
        name = digest([wanted, sorted(set(receipts.values()))])[:12]
        return receipts | dict.fromkeys(wanted, f"{len(receipts):08d}-{name}.json")

    def tokens_to_write(self) -> int:
        return expected_reply_tokens(self._missing)

    def stop_on(self, number: signal.Signals) -> None:
        """An interrupted Snakemake waits for its threads, so they have to hear of the signal."""
        if threading.current_thread() is not threading.main_thread():
            return
        previous = signal.getsignal(number)

        def handle(received: int, frame: FrameType | None) -> None:
            self.session.stop.set()
            if callable(previous):
                previous(received, frame)

        signal.signal(number, handle)

    def rewrite(self, rule: str, wildcards: Wildcards, output: str, log: str) -> None:
        with explaining_once(log, [output]):
            if not self.session.scheduled:
                wanted = {
                    str(self._task(w)) for w in internals.scheduled_wildcards(self.workflow, rule)
                }
                self.session.scheduled = [t for t in self.tasks.values() if str(t) in wanted]
            self.session.rewrite(self._task(wildcards), output, log)

    def plan(self, log: str) -> None:
        with explaining_once(log):
            plan = describe_plan(self.session.missing(self.tasks.values()))
            warning = warn_of_small_design(self.tasks.values(), self.config.style_factor, ALPHA)
            _show(f"{plan}\n{warning}".strip(), log)

    def preview(self, log: str) -> None:
        with explaining_once(log):
            chosen = choose_preview(self.tasks.values())
            try:
                self.session.fetch(chosen)
            finally:  # one style that fails must not hide the others
                _show(describe_preview(chosen, self.session.store), log)

    def record(self, log: str) -> None:
        with explaining_once(log):
            stem = Path("resources/recordings", self.config.study)
            record(self.tasks.values(), self.session.store, stem)
