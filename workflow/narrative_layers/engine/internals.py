"""Every use of a part of Snakemake that its manual does not promise.

tests/test_internals.py fails when Snakemake's pin moves, so that these get checked again.
"""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.dag import DAG
from snakemake.iocontainers import Wildcards
from snakemake.logging import logger
from snakemake.resources import GroupResources
from snakemake.workflow import Workflow

_group_resources = GroupResources.basic_layered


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


def submit_as_one_cluster_job(workflow: Workflow, group: str) -> None:
    """Do what --group-components does. Otherwise each layer, being independent, goes alone."""
    settings = workflow.group_settings
    if group not in settings.group_components:
        settings.group_components = {**settings.group_components, group: sys.maxsize}


def skip_cycle_check(workflow: Workflow, prefix: str) -> None:
    """Skip the search for a path that leaves one of these groups and comes back to it.

    Snakemake searches twice, from every job through every rewrite, which takes minutes for ten
    encoders. tests/test_submissions.py makes that search instead. Other groups still get one.
    """
    dag = workflow.dag
    dag._check_groups = lambda: None
    dag.validate_group = lambda g: g.groupid.startswith(prefix) or DAG.validate_group(dag, g)


def sum_seconds_of_grouped_jobs(to_minutes: Callable[[int], int]) -> None:
    """Sum the `seconds` of a group's jobs, and add that to its `runtime`.

    Snakemake sums whole minutes, so hundreds of jobs of a second would ask for hours.
    """

    def resources(**options: Any) -> Any:
        options["additive_resources"] = options["sortby"] = ["runtime", "seconds"]
        total = _group_resources(**options)
        if "seconds" in total:
            total["runtime"] = total.get("runtime", 0) + to_minutes(total.pop("seconds"))
        return total

    GroupResources.basic_layered = staticmethod(resources)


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


def limit_by_default(workflow: Workflow, resource: str, amount: int) -> None:
    """Do what --resources does, unless the user has. A profile would not reach a `module`."""
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, amount)


def log_file(workflow: Workflow) -> Path | None:
    """Snakemake's own log of this run."""
    return next(map(Path, workflow.logger_manager.get_logfile()), None)


def covers_file(workflow: Workflow, path: Path) -> bool:
    """Whether this run's targets need the file, and so have made it or found it up to date."""
    return any(str(path) in job.output for job in workflow.dag.jobs)


def console_handlers(workflow: Workflow) -> list[logging.StreamHandler[Any]]:
    """None for a dry run, a submitted job or --verbose, which should show every line."""
    output = workflow.output_settings
    if output.dryrun or output.verbose or is_submitted_job(workflow):
        return []
    streams = (each for each in logger.handlers if isinstance(each, logging.StreamHandler))
    return [handler for handler in streams if handler.name == "DefaultStreamHandler"]


def run_jobs_in_threads(workflow: Workflow) -> None:
    """Do what --force-use-threads does. It takes effect while Snakemake plans its jobs.

    Otherwise each rewrite job starts a Snakemake of its own, which takes a second, and the jobs
    cannot share a server or a limit on requests. A profile would not reach a `module`.
    """
    if workflow.execution_settings:
        workflow.execution_settings.use_threads = True


def drop_idle_rate_limit(workflow: Workflow) -> None:
    """Turn off a limit on jobs a second that is too high to be reached, as our profile's is.

    Under any limit, each round of scheduling sets a timer for another. The rounds multiply for as
    long as jobs are waiting, and the last timer delays the exit. No option turns the limit off.
    """
    limit = workflow.scheduler.job_rate_limiter
    if limit and limit.max_jobs / limit.timespan >= 100_000:
        workflow.scheduler.job_rate_limiter = None


def scheduled_wildcards(workflow: Workflow, rule: str) -> list[Wildcards]:
    """The wildcards of the jobs of one rule that this run has yet to finish."""
    return [job.wildcards for job in workflow.dag.needrun_jobs() if job.name == rule]
