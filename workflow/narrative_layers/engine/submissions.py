"""The `group` of each analysis job: those of one group go to a cluster as one submission.

Without a cluster, jobs are not grouped.
"""

from snakemake.iocontainers import Wildcards
from snakemake.workflow import Workflow

from narrative_layers.engine import internals
from narrative_layers.engine.layout import View
from narrative_layers.engine.sizing import minutes_to_ask

PREFIX = "analysis_"


class Submissions:
    def __init__(self, workflow: Workflow) -> None:
        self.workflow = workflow
        internals.sum_seconds_of_grouped_jobs(to_minutes=minutes_to_ask)

    def _group(self, name: str) -> str | None:
        if not internals.submits_to_cluster(self.workflow):
            return None
        internals.submit_as_one_cluster_job(self.workflow, PREFIX + name)
        # No job of ours waits for its own group, and checking that would take minutes.
        internals.skip_cycle_check(self.workflow, PREFIX)
        return PREFIX + name

    def controls(self, wildcards: Wildcards) -> str | None:
        return self._group("controls")

    def of_view(self, wildcards: Wildcards) -> str | None:
        return self._group("_".join(View.of(wildcards)))

    def summary(self, wildcards: Wildcards) -> str | None:
        return self._group("summary")
