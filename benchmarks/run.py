"""Time the workflow beside its alternatives, and print a Markdown table."""

import argparse
import tempfile
from pathlib import Path

from transformers import logging

from analysis import permutations, projection
from baseline import from_nothing, from_stored_vectors, many_wide_layers, one_layer
from commands import new_author, rewrite_jobs, scale, sweep, whole
from embedding import even, uneven
from large import gpu, large_encoder, wide_analysis
from rewriting import new_rewrites
from studies import Study
from timing import HEADER

USUAL = (whole, new_author, rewrite_jobs, sweep, even, uneven, projection, permutations)
BESIDE_BASELINE = (from_stored_vectors, from_nothing, many_wide_layers, one_layer)
PARTS = {
    part.__name__: part
    for part in (*USUAL, *BESIDE_BASELINE, scale, new_rewrites, large_encoder, wide_analysis, gpu)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", nargs="?", type=Path, help="a table or books; the default study if none"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[p.__name__ for p in USUAL])
    arguments = parser.parse_args()
    if "scale" in arguments.only and not arguments.corpus:
        parser.error("scale needs a table of texts")
    logging.disable_progress_bar()
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        study = Study(Path(scratch, "study"), arguments.corpus and arguments.corpus.resolve())
        for part in arguments.only:
            PARTS[part](study)


if __name__ == "__main__":
    main()
