"""A study's rewrite jobs without Snakemake, which takes far longer to start than they to run."""

import asyncio
import io
import os
from contextlib import chdir, redirect_stderr
from unittest import mock

from narrative_layers.errors import UserError
from narrative_layers.jobs import gather
from narrative_layers.rewrite.client import Chat
from narrative_layers.rewrite.session import Session
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate


def rewrite(study, *, fails=False):
    """Write the study's corpus.jsonl. Returns what was printed, and the message of any failure."""
    output, failed = io.StringIO(), False
    environment = mock.patch.dict(os.environ, study.environment, clear=True)
    with chdir(study.folder), environment, redirect_stderr(output):
        try:
            _run_jobs(validate(study.config), study.results)
        except UserError as error:
            failed = True
            output.write(str(error))
    assert failed == fails, output.getvalue()
    return output.getvalue()


def ask_once(task):
    async def ask():
        async with Chat(task.rewriter, task.rewriter.base_url) as chat:
            await chat.ask(task, 0)

    asyncio.run(ask())


def _run_jobs(config, results):
    session = Session(config, results / "server.log")
    session.scheduled = list(plan_tasks(config).values())
    files = [results / f"rewrites/{task}.json" for task in session.scheduled]
    for task, file in zip(session.scheduled, files, strict=True):
        file.parent.mkdir(parents=True, exist_ok=True)
        session.rewrite(task, file, results / "rewrite.log")
    gather.run(files, results / "corpus.jsonl", results / "origins.json")
