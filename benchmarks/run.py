"""Time the workflow beside its alternatives, and print a Markdown table."""

import argparse
import json
import sys
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml
from scipy.spatial.distance import pdist
from sklearn.manifold import MDS

import embedding
import plain_script
from narrative_layers.config import validate
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.resampling import CellDistances, permutation_test
from narrative_layers.formats.corpus import FACTORS, Text, labels, read_corpus
from narrative_layers.formats.layers import read_layer
from narrative_layers.geometry.arrays import standardise
from narrative_layers.geometry.mds import mds
from narrative_layers.project import PROJECT
from narrative_layers.rewrite.history import look_up, open_store
from narrative_layers.rewrite.tasks import plan_tasks
from timing import SNAKEMAKE, command, share, speed_up, timed, workflow

RESULTS = "results/timed"
CORPUS = f"{RESULTS}/corpus.jsonl"
EMBEDDINGS = f"{RESULTS}/embeddings/google-bert--bert-base-uncased"
DEFAULT = yaml.safe_load((PROJECT / "config/config.yaml").read_bytes())
EMBEDDING_SAMPLE = 200


def corpus_of(scratch: Path, config: list[str]) -> list[Text]:
    workflow(scratch / "paper", CORPUS, *config)
    return read_corpus(scratch / "paper" / CORPUS)


def whole(scratch: Path, config: list[str]) -> None:
    """Whole commands from nothing, with the model already downloaded."""
    paper = workflow(scratch / "paper", "paper", *config)
    half = workflow(scratch / "half", "paper", "precision=bfloat16", *config)
    script = (sys.executable, plain_script.__file__, scratch / "paper" / CORPUS, scratch)
    plain = command(scratch, *script)
    speed_up("`paper`, float32", paper, "plain script", plain)
    speed_up("`paper`, bfloat16", half, "plain script", plain)

    folder = scratch / "all"
    full = workflow(folder, "all", *config)
    share("default target", full, "`paper`", paper)
    (scratch / "Snakefile").write_text("rule one:\n  output: touch('done')\n")
    bare = min(command(scratch, SNAKEMAKE, "--cores", "8") for _ in range(4))
    idle = min(workflow(folder, "all", *config) for _ in range(3))
    share("nothing to do", idle, "one-rule Snakemake", bare)
    redrawn = workflow(folder, "all", "figures={point_size: 3}", *config)
    share("after figures.point_size", redrawn, "default target", full)
    redrawn = workflow(folder, "all", "figures={point_size: 3, dpi: 290}", *config)
    share("after figures.dpi", redrawn, "default target", full)


def analysis(scratch: Path, config: list[str]) -> None:
    """On the last layer."""
    layer = f"{EMBEDDINGS}/cls/layer_12.h5"
    workflow(scratch / "paper", layer, *config)
    texts, (_, x) = corpus_of(scratch, config), read_layer(scratch / "paper" / layer)
    ours, layout = timed(lambda: mds(x))
    with warnings.catch_warnings(action="ignore"):
        theirs, points = timed(lambda: MDS(2, random_state=0).fit_transform(x.astype(float)))
    stress = np.linalg.norm(pdist(points) - pdist(x)) / np.linalg.norm(pdist(x))
    speed_up("MDS", ours, "scikit-learn", theirs, f"stress {layout.stress:.4f} and {stress:.4f}")

    design = Design(*(labels(texts, factor) for factor in FACTORS))
    ours, _ = timed(
        lambda: permutation_test(CellDistances(standardise(x), design), design, "author", 999, 0)
    )
    once = min(timed(lambda: plain_script.gdv(x, design.of_text["author"]))[0] for _ in range(3))
    speed_up("GDV, 999 permutations", ours, "999 x one plain GDV", 999 * once)


def even(scratch: Path, config: list[str]) -> None:
    embedding.compare(_sample(corpus_of(scratch, config)), scratch, f"{EMBEDDING_SAMPLE} texts")


def uneven(scratch: Path, config: list[str]) -> None:
    """The same texts, cut or repeated to between 2 and 600 words."""
    texts = _sample(corpus_of(scratch, config))
    lengths = np.exp(np.random.default_rng(0).uniform(np.log(2), np.log(600), len(texts)))
    resized = [
        replace(text, text=" ".join((text.text.split() * 600)[: int(length)]))
        for text, length in zip(texts, lengths, strict=True)
    ]
    embedding.compare(resized, scratch, "uneven texts")


def _sample(texts: list[Text]) -> list[Text]:
    return texts[:: max(1, len(texts) // EMBEDDING_SAMPLE)][:EMBEDDING_SAMPLE]


def new_author(scratch: Path, _: list[str]) -> None:
    """The embedding job of the default study with nine authors, and then with ten."""
    folder, target = scratch / "authors", f"{EMBEDDINGS}/embedding.json"
    seconds = []
    for authors in (DEFAULT["authors"][:-1], DEFAULT["authors"]):
        workflow(folder, target, f"authors={json.dumps(authors)}")
        [log] = folder.glob(f"{RESULTS}/logs/embed/*.log")
        seconds.append(float(log.read_text().split()[-2]))
    share("embedding job, one more author", seconds[1], "its first run", seconds[0])


def rewrite_jobs(scratch: Path, _: list[str]) -> None:
    """The corpus from stored replies. For ten times as many, a scratch store reuses their texts."""
    config = validate(DEFAULT | {"repeats": 100, "store": str(scratch / "many/store")})
    tasks, store = plan_tasks(config), open_store(config)
    for (narrative, author, repeat), task in tasks.items():
        if task.unseeded and repeat > 10:
            reply = look_up(tasks[narrative, author, 1], store).replies[-1]
            store.put(replace(reply, request=task.request(0)))
    for folder in ("few", "many"):
        workflow(scratch / folder, "plan")  # looks up the encoder, once
    few, many = workflow(scratch / "few", CORPUS), workflow(scratch / "many", CORPUS, "repeats=100")
    share("9,000 stored rewrites", many, "900", few)


PARTS = {f.__name__: f for f in (whole, analysis, even, uneven, new_author, rewrite_jobs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="a table; the default study if none")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    config = [f"corpus={arguments.corpus.resolve()}"] if arguments.corpus else []
    print("| work | time | beside | time | ratio | remark |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.only:
            PARTS[part](Path(scratch), config)


if __name__ == "__main__":
    main()
