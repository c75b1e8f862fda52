"""What a researcher would write for the paper's figures: plain_script.py CORPUS.jsonl FOLDER."""

import json
import sys
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import torch
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.manifold import MDS
from transformers import AutoModel, AutoTokenizer

MODEL = "google-bert/bert-base-uncased"


def embed(texts: Sequence[str]) -> np.ndarray:
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)
    rows = []
    with torch.no_grad():
        for text in texts:
            inputs = tokenizer(text, return_tensors="pt", truncation=True)
            states = model(**inputs, output_hidden_states=True).hidden_states
            rows.append([state[0, 0].clone().numpy() for state in states])
    return np.array(rows, dtype=np.float64).transpose(1, 0, 2)


def gdv(points: np.ndarray, labels: np.ndarray) -> float:
    scaled = 0.5 * (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-12)
    classes = [scaled[labels == label] for label in np.unique(labels)]
    intra = np.mean([pdist(members).mean() for members in classes])
    inter = np.mean([cdist(a, b).mean() for a, b in combinations(classes, 2)])
    return float((intra - inter) / np.sqrt(points.shape[1]))


def analyse(layers: np.ndarray, rows: list[dict[str, str]], folder: Path) -> None:
    spaces = {
        "full": list(layers),
        "pca": [PCA(2).fit_transform(layer) for layer in layers],
        "mds": [MDS(2, random_state=0).fit_transform(layer) for layer in layers],
    }
    trends, trend_axes = plt.subplots()
    full_space = []
    for factor in ("narrative", "author"):
        labels = np.unique([row[factor] for row in rows], return_inverse=True)[1]
        for space, projections in spaces.items():
            scores = [gdv(points, labels) for points in projections]
            trend_axes.plot(scores)
            if space == "full":
                full_space.append(scores)
            else:
                figure, grid = plt.subplots((len(layers) + 3) // 4, 4, figsize=(7.2, 8))
                for axes, points in zip(grid.flat, projections, strict=False):
                    axes.scatter(*points.T, c=labels, s=4, cmap="tab10")
                figure.savefig(folder / f"{space}_{factor}.png", dpi=300)
    trends.savefig(folder / "gdv.png", dpi=300)
    np.savetxt(folder / "full.csv", np.transpose(full_space))


def main(corpus: Path, folder: Path) -> None:
    rows = [json.loads(line) for line in corpus.read_bytes().splitlines()]
    analyse(embed([row["text"] for row in rows]), rows, folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
