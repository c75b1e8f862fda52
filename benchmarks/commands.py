"""Whole commands, with the model already downloaded."""

import json
import resource
import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import yaml

import plain_script
from narrative_layers.formats.corpus import write_corpus
from narrative_layers.limits import MAX_TEXTS
from narrative_layers.models.hub import download
from narrative_layers.project import PROJECT
from narrative_layers.rewrite.history import look_up, open_store
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate
from studies import CORPUS, EMBEDDED, SNAKEMAKE, Study, precisions
from timing import command, in_turns, share, speed_up

DEFAULT = yaml.safe_load((PROJECT / "config/config.yaml").read_bytes())
PLAIN_SCRIPT = Path(__file__).with_name("plain_script.py")


def whole(study: Study) -> None:
    """From nothing, and then the reruns."""
    studies, scratch = {p: study.beside(p) for p in precisions()}, study.beside("plain").folder
    times = {each: each.run("paper", f"precision={p}") for p, each in studies.items()}
    single = studies["float32"]
    plain_time = command(scratch, sys.executable, PLAIN_SCRIPT, single.folder / CORPUS, scratch)
    expected = np.loadtxt(scratch / "full.csv")
    for ours, seconds in times.items():
        # The script z-scores the rounding noise of layer 0.
        remark = f"GDV within {np.abs(ours.gdvs() - expected)[1:].max():.0e}"
        speed_up(f"`paper`, {ours.folder.name}", seconds, "plain script", plain_time, remark)

    full_time = times[single] + single.run("all")
    share("default target", full_time, "`paper`", times[single])
    speed_up("default target", full_time, "plain script", plain_time, "which does `paper` alone")
    (scratch / "Snakefile").write_text("rule one:\n  output: touch('done')\n")
    command(scratch, *SNAKEMAKE)
    (idle, _), (bare, _) = in_turns(lambda: single.run("all"), lambda: command(scratch, *SNAKEMAKE))
    share("nothing to do", idle, "a one-rule workflow", bare)
    redrawn = single.run("all", "figures={dpi: 301}")
    share("after a figure setting", redrawn, "default target", full_time)
    # Later parts need not embed the texts again.
    shutil.copytree(single.folder / "store", study.folder / "store", dirs_exist_ok=True)


def new_author(study: Study) -> None:
    """The embedding job of the default study with nine authors, and then with ten."""
    growing, seconds = Study(study.beside("authors").folder), []
    for authors in (DEFAULT["authors"][:-1], DEFAULT["authors"]):
        growing.run(EMBEDDED, f"authors={json.dumps(authors)}")
        seconds.append(growing.embedding_seconds())
    share("embedding job, one more author", seconds[1], "its first run", seconds[0])


def rewrite_jobs(study: Study) -> None:
    """The corpus from stored replies. For ten times as many, a scratch store reuses their texts."""
    few, many = (Study(study.beside(name).folder) for name in ("few", "many"))
    config = validate(DEFAULT | {"repeats": 100, "store": str(many.folder / "store")})
    tasks, store = plan_tasks(config), open_store(config)
    for task in tasks.values():
        if not task.original and task.repeat > DEFAULT["repeats"]:
            reply = look_up(tasks[f"{task.narrative}/{task.author}/1"], store).replies[-1]
            store.put(replace(reply, request=task.request(0)))
    for each in (few, many):
        each.run("plan")  # looks up the encoder, once
    share("9,000 stored rewrites", many.run(CORPUS, "repeats=100"), "900", few.run(CORPUS))


def sweep(study: Study) -> None:
    """Dry runs of ten encoders and three poolings. They need no weights."""
    swept = study.beside("sweep")
    names, source = [f"model-{n}" for n in range(10)], download(plain_script.MODEL, "encoders")
    for name in names:
        (swept.folder / name).mkdir(parents=True)
        shutil.copy(source / "config.json", swept.folder / name)
    settings = (f"encoders={json.dumps(names)}", "poolings=[cls, mean, last]")
    swept.run("plan", *settings)  # looks up the encoders, once
    plan = partial(swept.run, "all", options=["--dry-run"])
    (many, _), (one, _) = in_turns(partial(plan, *settings), partial(plan, "encoders=[model-0]"))
    share("dry run, 10 encoders x 3 poolings", many, "one encoder", one)


def scale(study: Study) -> None:
    """The default target on a large table and on its first tenth, and then exact MDS."""
    large = study.beside("large")
    texts, table = study.texts(), study.folder / "tenth.jsonl"
    write_corpus(table, texts[: len(texts) // 10])
    small_time, large_time = Study(study.beside("tenth").folder, table).run("all"), large.run("all")
    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    remark = f"embedding {large.embedding_seconds():.0f} s; no process above {gigabytes:.1f} GB"
    share(f"default target, {len(texts):,} texts", large_time, "a tenth", small_time, remark)

    exact_time = large.run("paper", f"mds={{landmarks: {MAX_TEXTS}}}")
    exact_gdvs, exact_stresses = large.gdvs("mds"), large.stresses()
    landmark_time = large.run("paper")
    remark = (
        f"stress within {np.abs(large.stresses() / exact_stresses - 1).max():.1%}, "
        f"projected GDV within {np.abs(large.gdvs('mds') - exact_gdvs).max():.3f}"
    )
    speed_up("`paper` from MDS on, landmarks", landmark_time, "exact MDS", exact_time, remark)
