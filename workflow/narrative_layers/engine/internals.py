"""Every use of a part of Snakemake that its manual does not promise.

tests/test_internals.py fails when Snakemake's pin moves, so that these get checked again.
"""

import logging
from pathlib import Path

from snakemake.iocontainers import Wildcards
from snakemake.logging import logger
from snakemake.workflow import Workflow


def resolve_path(workflow: Workflow, path: str) -> Path:
    """A path such as "<results>" as the rules see it, which a `module` may have changed."""
    return Path(workflow.pathvars.apply(path))


def config_sources(workflow: Workflow) -> tuple[list[Path], list[str]]:
    """The config files, and the KEY=VALUE words of --config. A later one overrides an earlier."""
    overlays = list(map(Path, workflow.config_settings.configfiles))
    own = [Path(file) for file in workflow.configfiles if Path(file) not in overlays]
    return own + overlays, list(workflow.config_settings.config_args or [])


def is_module(workflow: Workflow) -> bool:
    return not workflow.modifier.is_main_snakefile()


def is_submitted_job(workflow: Workflow) -> bool:
    """Whether another Snakemake started this one, to run some of its jobs."""
    return not workflow.is_main_process


def submits_to_cluster(workflow: Workflow) -> bool:
    """Known once Snakemake plans its jobs, not while it reads the rules."""
    return bool(workflow.non_local_exec)


def share_overrides(workflow: Workflow, rule: str, copy: str) -> None:
    """Let --set-resources and --set-threads for a rule reach its copy, unless that has its own."""
    settings = workflow.resource_settings
    resources, threads = settings._parsed_overwrite_resources, settings._parsed_overwrite_threads
    if copy != rule and rule in resources:
        shared = resources[rule].copy()
        shared.update(resources.get(copy, {}))
        resources[copy] = shared
    if rule in threads:
        threads.setdefault(copy, threads[rule])


def console_handlers(workflow: Workflow) -> list[logging.Handler]:
    """None for a dry run, a submitted job or --verbose, which should show every line."""
    output = workflow.output_settings
    if output.dryrun or output.verbose or is_submitted_job(workflow):
        return []
    return [handler for handler in logger.handlers if handler.name == "DefaultStreamHandler"]


def run_jobs_in_threads(workflow: Workflow) -> None:
    """Do what --force-use-threads does. It takes effect while Snakemake plans its jobs.

    Otherwise each rewrite job starts a Snakemake of its own, which takes a second, and the jobs
    cannot share a server or a limit on requests. A profile would not reach a `module`.
    """
    if workflow.execution_settings:
        workflow.execution_settings.use_threads = True


def scheduled_wildcards(workflow: Workflow, rule: str) -> list[Wildcards]:
    """The wildcards of the jobs of one rule that this run has yet to finish."""
    return [job.wildcards for job in workflow.dag.needrun_jobs() if job.name == rule]
