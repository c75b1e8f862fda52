import zipfile

import numpy as np
import pytest

import narrative_layers as nl
from narrative_layers.evidence.fidelity import resemblance
from narrative_layers.evidence.settings import Settings
from simulation import Simulated
from study import EXCERPTS, Study

MANNERS = {
    "o-henry": "Gee, buddy, that was swell and dandy.",
    "bronte": "Reader, my soul trembled with sorrow.",
    "doyle": "The inspector deduced it from the evidence.",
}
SUBJECTS = {"sea": "The ship sailed", "farm": "The cows slept", "town": "The bells rang"}


def test_each_author_is_scored_under_its_own_name():
    real = Simulated(1, 3, 0, shape=(3, 4, 5)).nested()
    copies = Simulated(2, 3, shape=(8, 4, 2))
    copies.author = np.array([0, 1, 3, 2])[copies.author]  # two are imitated in each other's way
    order = np.arange(len(copies.x))[::-1]
    both = np.vstack([real.x, copies.x[order] + 50])
    rows = resemblance(lambda _: both, real.sample, copies.design.subset(order), Settings(19)).rows
    assert {row.author: row.accuracy for row in rows} == {"0": 1, "1": 1, "2": 0, "3": 0}
    assert {row.real_accuracy for row in rows} == {1}
    assert np.mean([row.accuracy_uncentred for row in rows]) < 0.3

    constant = np.zeros_like(both)
    for row in resemblance(lambda _: constant, real.sample, copies.design, Settings(19)).rows:
        assert (row.accuracy, row.real_accuracy) == pytest.approx((0.25, 0.25))


def test_a_study_with_a_folder_of_real_works(tmp_path, encoder):
    stories = [*EXCERPTS.items(), *SUBJECTS.items()]
    manners = MANNERS | {"nobody": "So it goes."}
    rows = [(n, a, f"{text} {manner}") for n, text in stories for a, manner in manners.items()]
    study = Study.of_table(tmp_path, encoder, rows, reference="books", poolings=["mean"])
    for name, manner in zip(
        ("O Henry", "Brontë", "Doyle", "Austen"), manners.values(), strict=True
    ):
        (tmp_path / "books" / name).mkdir(parents=True)
        for title in ("first", "second"):
            text = f"In the {title} year of {name} the {title} thing happened. {manner}"
            (tmp_path / "books" / name / f"{name} {title}.txt").write_text(text, encoding="utf-8")
    study.config["reference"] = str(tmp_path / "books")
    (tmp_path / "model").symlink_to(encoder)
    study.config["encoders"] = ["model"]
    study.run("all", "archive")
    with zipfile.ZipFile(study.results / "archive.zip") as archive:
        assert {"inputs/books/Doyle/Doyle first.txt", "published/fidelity.csv"} < set(
            archive.namelist()
        )
        assert b"reference: inputs/books" in archive.read("config/config.yaml")
    table = nl.load(study.results).fidelity
    assert list(table["author"]) == list(MANNERS) * 2
    assert (table[["accuracy", "real_accuracy", "control_accuracy"]] > 0.8).all(axis=None)
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert "The imitations resemble the real authors" in page
    assert "for lack of real works: nobody." in page
    assert list(study.results.glob("figures/*/mean/fig8_fidelity.pdf"))

    (tmp_path / "books/Doyle/Doyle first.txt").write_text("Another text altogether.")
    assert "fidelity" in study.run("--dry-run").jobs
    del study.config["reference"]
    assert {"embed", "evidence"}.isdisjoint(study.run("paper").jobs)
    assert not [*study.results.glob("**/*~reference"), *study.results.glob("**/*fidelity.[cp]*")]
