import numpy as np
import pytest

from narrative_layers.formats.corpus import Text, write_corpus
from narrative_layers.formats.measured import Family, write_measured
from narrative_layers.formats.tables import read_table, select
from narrative_layers.jobs import confusion
from simulation import AUTHOR_EFFECTS, Simulated
from test_calibration import EIGHT_AND_TWO, SHELVES


def tables(folder, study, layers):
    """The layers' evidence, and the job's three tables."""
    pairs = enumerate(zip(study.narrative, study.author, strict=True))
    write_corpus(folder / "corpus", [Text(f"n{n}", f"00{a}", i, False, "") for i, (n, a) in pairs])
    measured = study.measured(layers, permutations=19)
    write_measured(folder / "layers", {Family(None, "encoder", "cls"): measured})
    paths = [folder / name for name in ("confusion", "attributions", "predictions")]
    confusion.run(folder / "corpus", [folder / "layers"], *paths)
    return [each.row for each in measured], *map(read_table, paths)


@pytest.mark.parametrize(
    "study",
    [Simulated(1, 0.4, sizes=EIGHT_AND_TWO), Simulated(1, 0.4, 0, sizes=SHELVES).nested()],
)
def test_the_diagonal_averages_to_the_probes_accuracy(tmp_path, study):
    noisy = study.x + study.random.normal(size=study.x.shape)
    rows, matrix, _, _ = tables(tmp_path, study, [np.ones_like(noisy), noisy, study.x])
    assert set(matrix["layer"]) == {1, 2}  # a constant layer predicts nothing
    for row in rows[2:]:
        own = select(matrix, layer=row.layer, factor=row.factor)
        assert own.groupby("true")["share"].sum().to_numpy() == pytest.approx(1)
        right = own[own["true"] == own["predicted"]]
        assert right["share"].mean() == pytest.approx(row.probe_accuracy)


def test_a_book_in_anothers_style_is_given_to_that_author(tmp_path):
    study = Simulated(2, 3, 0, shape=(6, 4, 5)).nested()
    study.author[study.narrative == 0] = 9  # the probe leaves out an author with one work
    study.x[study.narrative == 7] += 3 * (AUTHOR_EFFECTS[3] - AUTHOR_EFFECTS[1])
    _, _, works, texts = tables(tmp_path, study, [study.x, study.x])
    wrong = works[(works["author"] != works["predicted"]) & (works["share"] > 0.5)]
    assert wrong[["narrative", "author", "predicted"]].to_numpy().tolist() == [["n7", "001", "003"]]
    texts = select(texts, factor="author")
    assert len(texts) == texts["id"].nunique() == len(study.x) - 5
    assert set(texts[texts["id"].str.startswith("n7/")]["predicted"]) == {"003"}


def test_many_narratives_keep_the_tables_small(tmp_path):
    study = Simulated(3, 0.5, shape=(300, 4, 1))
    _, matrix, works, texts = tables(tmp_path, study, [study.x] * 3)
    narratives = select(matrix, factor="narrative")
    assert set(narratives["layer"]) == {1}
    assert narratives["true"].nunique() == 300
    assert max(len(narratives), len(works), len(texts)) <= 2 * len(study.x)
