"""The analysis beside that of an earlier commit, from which it should have halved the wait."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from large import wide_study
from narrative_layers.formats.corpus import write_corpus
from narrative_layers.project import PROJECT
from studies import CORPUS, EMBEDDED, Study
from timing import ROUNDS, share, timed

BASELINE = "5f0d3d1"
SMALL_ENCODER = "encoders=[sentence-transformers/all-MiniLM-L6-v2]"
FEW_TEXTS = 200
ONE_LAYER = """
import json, resource, sys
import numpy as np
from narrative_layers import measure
rows = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
narrative, author, texts = ([row[key] for row in rows] for key in ("narrative", "author", "text"))
measure(np.load(sys.argv[2]), narrative=narrative, author=author, texts=texts)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9)
"""


def _both(study: Study, name: str, corpus: Path | None = None) -> list[Study]:
    """Two new studies: one run by this code, and one by the baseline's."""
    code = study.beside(BASELINE).folder
    if not code.exists():
        archive = subprocess.check_output(["git", "archive", BASELINE], cwd=PROJECT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(code, filter="data")
    folders = (study.beside(f"{name}-{side}").folder for side in ("ours", "baseline"))
    return [Study(*each) for each in zip(folders, [corpus] * 2, (PROJECT, code), strict=True)]


def _compare(work: str, studies: list[Study], target: str, *config: str) -> None:
    """The median of runs in turns. Each starts from what the study's folder holds now."""

    def from_the_same_start(study: Study) -> float:
        saved = study.folder.with_suffix(".saved")
        shutil.copytree(study.folder, saved)
        seconds = study.run(target, *config)
        shutil.rmtree(study.folder)
        saved.rename(study.folder)
        return seconds

    rounds = [list(map(from_the_same_start, studies)) for _ in range(ROUNDS)]
    ours, theirs = np.median(rounds, axis=0)
    share(work, ours, BASELINE, theirs)


def from_stored_vectors(study: Study) -> None:
    studies = _both(study, "stored")
    for each in studies:
        each.run(EMBEDDED)
    _compare("the default study, from stored vectors", studies, "all")


def from_nothing(study: Study) -> None:
    """The first texts of a table."""
    texts, table = study.texts()[:FEW_TEXTS], study.folder / "few.jsonl"
    write_corpus(table, texts)
    studies = _both(study, "few", table)
    for each in studies:
        each.folder.mkdir()
    _compare(f"{len(texts)} texts, all-MiniLM-L6-v2, from nothing", studies, "all", SMALL_ENCODER)


def many_wide_layers(study: Study) -> None:
    studies = _both(study, "wide")
    settings, _ = map(wide_study, studies)
    _compare("`paper` after embedding, 37 x 2,048", studies, "paper", *settings)


def one_layer(study: Study) -> None:
    """`measure` on one core, as in a job. The vectors are random projections of word counts."""
    texts, vectors = [text.text for text in study.texts()], study.folder / "vectors.npy"
    counts = TfidfVectorizer(use_idf=False, max_features=6000).fit_transform(texts)

    def gigabytes(side: Study) -> float:
        variables = {"PYTHONPATH": str(side.project / "workflow"), "OMP_NUM_THREADS": "1"}
        command = [sys.executable, "-c", ONE_LAYER, str(study.folder / CORPUS), str(vectors)]
        return float(subprocess.check_output(command, env=os.environ | variables))

    for width in (384, 2048):
        directions = np.random.default_rng(0).normal(size=(counts.shape[1], width))
        np.save(vectors, np.tanh(counts @ directions).astype(np.float32))
        ours, theirs = (timed(partial(gigabytes, side)) for side in _both(study, "layer"))
        remark = f"{ours[1]:.2f} GB beside {theirs[1]:.2f}"
        share(f"a layer, {len(texts):,} texts x {width:,}", ours[0], BASELINE, theirs[0], remark)
