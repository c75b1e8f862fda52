"""Which analysis jobs go to a cluster together. Elsewhere, each job runs by itself."""

from snakemake.iocontainers import Wildcards
from snakemake.workflow import Workflow

from narrative_layers.engine import internals
from narrative_layers.engine.layout import View
from narrative_layers.engine.sizing import minutes_to_ask

PREFIX = "analysis_"


class Submissions:
    def __init__(self, workflow: Workflow) -> None:
        self.workflow = workflow
        internals.time_groups_in_seconds(minutes_to_ask)

    def _group(self, name: str) -> str | None:
        if not internals.submits_to_cluster(self.workflow):
            return None
        internals.submit_group_whole(self.workflow, PREFIX + name)
        internals.trust_groups(self.workflow, PREFIX)
        return PREFIX + name

    def controls(self, wildcards: Wildcards) -> str | None:
        return self._group("controls")

    def of_view(self, wildcards: Wildcards) -> str | None:
        return self._group("_".join(View.of(wildcards)))

    def summary(self, wildcards: Wildcards) -> str | None:
        return self._group("summary")
