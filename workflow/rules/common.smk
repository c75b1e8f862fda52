# The validated study, its file names, and the helpers that turn a library function into a job.

import json
import os
import re
import sys
from functools import cache
from pathlib import Path

from narrative_layers import sizing
from narrative_layers.allocator import tune_allocator_of_child_processes
from narrative_layers.code_hash import code_hash
from narrative_layers.config import validate
from narrative_layers.corpus.gather import gather
from narrative_layers.embed.encoders import resolve_encoders, slug
from narrative_layers.files import digest, file_digest
from narrative_layers.palette import RANDOM_WEIGHTS
from narrative_layers.project import PACKAGE, PROJECT, locate
from narrative_layers.rewrite.generate import receipts_by_task
from narrative_layers.rewrite.plan import describe_plan, local_minutes
from narrative_layers.rewrite.recording import record
from narrative_layers.rewrite.session import Session
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.stale import made_otherwise, remove_stale, stamp
from snakemake_console import (
    condense_console,
    explaining_once,
    refusing_bad_input,
    set_on_interrupt,
)

with refusing_bad_input():
    cfg = validate(config)
    TASKS = plan_tasks(cfg)
    ENCODERS = resolve_encoders(
        cfg.encoders, cfg.poolings, Path(cfg.store).expanduser() / "encoders"
    )

# Inputs count by content, so that a fresh checkout or a touched file reruns nothing.
INPUT_HASHES = {name: file_digest(locate(name)) for name in cfg.input_files()}

# An encoder with random weights is embedded like any other, under a name that no other can have.
RANDOM = "~random"
MODELS = dict(ENCODERS)
if cfg.evidence.random_weights:
    MODELS |= {name + RANDOM: encoder for name, encoder in ENCODERS.items()}

# A view is ENCODER/POOLING.
VIEWS = [f"{name}/{pooling}" for name in ENCODERS for pooling in cfg.poolings]
MODEL_VIEWS = [f"{name}/{pooling}" for name in MODELS for pooling in cfg.poolings]
FACTOR_NAMES = {"narrative": "narrative", "author": cfg.style_factor}
FORMATS = ["png", "pdf"]
GRIDS = {
    "fig1_mds_author": ("mds", "author"),
    "fig2_pca_author": ("pca", "author"),
    "fig3_mds_narrative": ("mds", "narrative"),
    "fig4_pca_narrative": ("pca", "narrative"),
}

OUT = f"results/{cfg.study}"
WORK = f"{OUT}/work"
LOGS = f"{OUT}/logs"
REWRITE = f"{OUT}/rewrites/{{narrative}}/{{author}}/{{repeat}}.json"
CORPUS = f"{OUT}/corpus.jsonl"
ORIGINS = f"{WORK}/origins.json"
EMBEDDED = f"{OUT}/embeddings/{{model}}/embedding.json"
LAYER = f"{OUT}/embeddings/{{view}}/layer_{{layer}}.h5"
PCA = f"{OUT}/projections/{{view}}/pca/layer_{{layer}}.csv"
MDS = f"{OUT}/projections/{{view}}/mds/layer_{{layer}}.csv"
FIGURE = f"{OUT}/figures/{{view}}"
PAPER_FIGURES = [f"{FIGURE}/{name}.{{format}}" for name in [*GRIDS, "fig5_gdv"]]
EVIDENCE_FIGURES = [f"{FIGURE}/{name}.{{format}}" for name in ("fig6_evidence", "fig7_variance")]
COMPARISON_FIGURE = f"{OUT}/figures/comparison.{{format}}"
REWRITES = [f"{OUT}/rewrites/{task}.json" for task in TASKS.values()]
REWRITTEN = [code_hash("rewrite.session"), REWRITES, [task.fingerprint for task in TASKS.values()]]
GATHERED = f"{WORK}/gathered/{digest(REWRITTEN)[:24]}.json"
PAPER_FILES = [
    f"{OUT}/gdv.csv",
    f"{OUT}/provenance.json",
    *expand(PAPER_FIGURES, view=VIEWS, format=FORMATS),
]

# Jobs find this interpreter without an activated environment; a conda environment goes before it.
os.environ.update(
    PATH=os.pathsep.join([str(Path(sys.executable).parent), os.getenv("PATH", "")]),
    NARRATIVE_LAYERS_JOB=str(PACKAGE / "job.py"),
    NARRATIVE_LAYERS_ENVS=str(PROJECT / "envs"),
)
tune_allocator_of_child_processes()
ENVIRONMENT = str(PROJECT / "envs/conda.yaml")
JOB = (
    r"printf '%s\n' {params.settings:q} {params.files:q} | "
    'python -P "$NARRATIVE_LAYERS_JOB" {log:q}'
)

# Without its records in .snakemake, Snakemake compares only times. The first rules therefore read
# this file, which is newer than any results that came from other settings.
STAMP = f".snakemake/studies/{cfg.study}"
stamp(Path(STAMP), made_otherwise(Path(OUT), cfg.model_dump(), INPUT_HASHES))

SESSION = Session(cfg, Path(f"{LOGS}/server.log"))


wildcard_constraints:
    view="|".join(map(re.escape, MODEL_VIEWS)),
    grid="|".join(GRIDS),
    layer=r"\d+",
    repeat=r"\d+",


def settings(function, per_job=lambda wildcards: {}, **arguments):
    """All that a job depends on besides its files, as one key-sorted string with its code's hash.

    Snakemake compares params as an unnamed set, so separate ones could be swapped unnoticed.
    """
    call = {"call": function, "code": code_hash(function.rpartition(".")[0])}
    return lambda wildcards: json.dumps(
        call | {"arguments": arguments | per_job(wildcards)}, sort_keys=True
    )


def files(wildcards, input, output):
    return json.dumps(dict(input.items()) | dict(output.items()))


def view_keys(wildcards):
    model, pooling = wildcards.view.split("/")
    return {"encoder": MODELS[model].name, "pooling": pooling}


def with_view(wildcards):
    return {"view": view_keys(wildcards)}


def with_layer(wildcards):
    keys = view_keys(wildcards) | {"layer": int(wildcards.layer)}
    if RANDOM in wildcards.view:
        keys["control"] = RANDOM_WEIGHTS
    return {"keys": keys}


def with_grid(wildcards):
    space, factor = GRIDS[wildcards.grid]
    names = {"factor_name": FACTOR_NAMES[factor], "names": cfg.labels()[factor]}
    return with_view(wildcards) | {"space": space, "factor": factor} | names


def each_layer(pattern, views):
    return [
        str(pattern).format(view=view, layer=f"{layer:02d}")
        for view in views
        for layer in range(MODELS[view.split("/")[0]].layers)
    ]


def own_layers(pattern):
    return lambda wildcards: each_layer(pattern, [wildcards.view])


def grid_layers(wildcards):
    return each_layer(PCA if GRIDS[wildcards.grid][0] == "pca" else MDS, [wildcards.view])


def in_report(pattern, caption, category):
    """A figure's PNG and PDF, with the PNG in `snakemake --report`."""
    png, pdf = (pattern.replace("{format}", suffix) for suffix in FORMATS)
    labels = {"figure": Path(png).stem}
    view = "{view}" if "{view}" in png else None
    return [report(png, f"../report/{caption}.rst", category, view, labels), pdf]


def analysis_mb(wildcards, attempt):
    return attempt * sizing.analysis_mb(sizing.corpus_size(CORPUS))


def analysis_minutes(wildcards, attempt):
    return attempt * sizing.analysis_minutes(sizing.corpus_size(CORPUS))


def embedding_resource(estimate):
    return lambda wildcards, input, attempt: attempt * estimate(
        sizing.corpus_size(CORPUS), sizing.weights_mb(input.weights)
    )


def task_of(wildcards):
    return TASKS[wildcards.narrative, wildcards.author, int(wildcards.repeat)]


@cache
def missing_tasks():
    with refusing_bad_input():
        return SESSION.missing(TASKS.values())


@cache
def receipts():
    on_cluster = workflow.non_local_exec and cfg.rewriter.base_url is None
    return receipts_by_task(Path(WORK, "generated"), missing_tasks() if on_cluster else [])


def generated_on_cluster(wildcards):
    return receipts().get(task_of(wildcards).fingerprint, [])


def rewrites_to_gather(wildcards):
    """GATHERED is named by a hash of its content. Once it exists, an input that cannot be made
    has Snakemake take it as it is, and spares every later run a check of a thousand jobs."""
    forced = workflow.dag_settings.forceall or workflow.dag_settings.forcerun
    return REWRITES if forced or not Path(GATHERED).exists() else f"{WORK}/already-gathered"


def rewrite(wildcards, output, log):
    with explaining_once():
        SESSION.rewrite(task_of(wildcards), output, log)


def show_plan(log):
    with explaining_once():
        plan = describe_plan(SESSION.missing(TASKS.values()), cfg.rewriter)
    print(plan)
    Path(log).write_text(f"{plan}\n", encoding="utf-8")


def drop_idle_rate_limit():
    """The default profile's limit is never reached, yet its timer holds up the exit by a second.
    On a cluster it stays: the timer also starts the jobs that one subsample left waiting."""
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and limiter.max_jobs / limiter.timespan >= 100_000 and not workflow.non_local_exec:
        workflow.scheduler.job_rate_limiter = None


def start_run():
    condense_console()
    drop_idle_rate_limit()
    set_on_interrupt(SESSION.stop)
    jobs = workflow.dag.needrun_jobs()
    wanted = {str(task_of(job.wildcards)) for job in jobs if job.name == "rewrite"}
    SESSION.scheduled = [task for task in TASKS.values() if str(task) in wanted]


def finish_run():
    if any(job.name == "gdv_table" for job in workflow.dag.jobs):
        remove_stale(Path(OUT), EXPECTED)


GENERATE = settings("rewrite.generate.generate", config=cfg.model_dump())
EXPECTED = [
    *REWRITES,
    *expand(EMBEDDED, model=MODELS),
    *each_layer(LAYER, MODEL_VIEWS),
    *each_layer(PCA, VIEWS),
    *each_layer(MDS, VIEWS),
    *expand(PAPER_FIGURES + EVIDENCE_FIGURES, view=VIEWS, format=FORMATS),
]
