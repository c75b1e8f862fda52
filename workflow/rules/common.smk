# The validated config, and the objects that the rules ask for paths, settings and resources.

import signal
import time

from narrative_layers.engine import internals
from narrative_layers.engine.calls import (
    CONDA_ENVIRONMENT,
    RUN_JOB,
    call,
    files,
    prepare_environment,
    wildcard,
)
from narrative_layers.engine.cleanup import remove_stale
from narrative_layers.engine.code_hash import code_hash
from narrative_layers.engine.console import condense_console, explaining_once, refusing_bad_input
from narrative_layers.engine.layout import Layout
from narrative_layers.engine.records import provenance_copy, records_marker, renew_marker
from narrative_layers.engine.rewriting import Rewriting
from narrative_layers.engine.sizing import Sizing
from narrative_layers.engine.spelling import validate_as_written
from narrative_layers.engine.submissions import Submissions
from narrative_layers.engine.tuning import collect_garbage_rarely
from narrative_layers.files import digest
from narrative_layers.jobs import gather, overview
from narrative_layers.project import locate

started = time.time()
if not internals.is_module(workflow):
    collect_garbage_rarely()

with refusing_bad_input():
    cfg = validate_as_written(config, *internals.config_sources(workflow))


pathvars:
    results=f"results/{cfg.study}",
    logs="<results>/logs",


with refusing_bad_input():
    results = internals.resolve_path(workflow, "<results>")
    rewriting = Rewriting(cfg, workflow, results)
    layout = Layout(cfg)
    sizing = Sizing(cfg, (results / "corpus.jsonl", results / "reference.jsonl"))
    submissions = Submissions(workflow)
    records = records_marker(cfg.study)
    if not internals.is_submitted_job(workflow):
        renew_marker(cfg.study, results)

prepare_environment()
condense_console(workflow, results, rewriting.session.stop)
rewriting.stop_on(signal.SIGINT)

# On a cluster, a job's GPUs must all be on one node. Without a cluster, every job would take the
# same GPUs, so only one at a time holds `gpu_turn`. Its local scope exempts a cluster's jobs.
gpu_resources = {"gpu": int(cfg.gpu), "nodes": 1, "gpu_turn": min(1, int(cfg.gpu))}
internals.limit_by_default(workflow, "gpu_turn", 1)


resource_scopes:
    gpu_turn="local",


wildcard_constraints:
    **layout.constraints(),
    layer=r"\d+",
    repeat=r"\d+(?:@[^/]+)?",  # with several rewriters, also the name of one
