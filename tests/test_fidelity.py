import zipfile

import numpy as np
import pytest

import narrative_layers as nl
from narrative_layers.evidence.controls import word_features
from narrative_layers.evidence.fidelity import resemblance
from narrative_layers.evidence.settings import Settings
from narrative_layers.evidence.text_statistics import text_statistics
from narrative_layers.files import read_json, write_json
from narrative_layers.formats.corpus import Text, write_corpus
from narrative_layers.jobs import fidelity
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
    rows = resemblance(
        lambda _: both, real.sample, copies.design.subset(order), Settings(permutations=19)
    ).rows
    assert {row.author: row.accuracy for row in rows} == {"0": 1, "1": 1, "2": 0, "3": 0}
    assert {row.real_accuracy for row in rows} == {1}
    assert np.mean([row.accuracy_uncentred for row in rows]) < 0.3

    constant = np.zeros_like(both)
    for row in resemblance(
        lambda _: constant, real.sample, copies.design, Settings(permutations=19)
    ).rows:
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


def test_each_group_is_checked_within_its_genres_unless_it_imitates_one_author(tmp_path):
    """The texts tell only their genre, which must not pass for a resemblance to the author."""
    words = ["thee thou doth", "so he said"]

    def text(narrative, author, group=""):
        wording = f"{words[author // 2]} {narrative}"
        return Text(narrative, str(author), 1, False, wording, {}, group, str(author // 2))

    real = [text(f"work{author}{n}", author) for author in range(4) for n in range(2)]
    imitations = [text(f"tale{n}", author, "all") for author in range(4) for n in range(8)]
    paths = [tmp_path / name for name in ("corpus", "reference", "statistics", "measured")]
    write_corpus(paths[0], [*imitations, text("tale0", 0, "solo"), text("tale1", 0, "solo")])
    write_corpus(paths[1], real)
    write_json(paths[2], text_statistics([each.text for each in real]))
    fidelity.run(*paths, settings={}, describe=word_features)
    parts = read_json(paths[3])
    assert [part["key"]["group"] for part in parts] == ["", "all"]
    assert np.ptp(parts[1]["shuffles"]) == pytest.approx(0)
