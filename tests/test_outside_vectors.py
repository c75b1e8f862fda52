"""A .npy file as an encoder."""

import numpy as np
import pytest

import narrative_layers as nl
from narrative_layers.embed.encoders import resolve_encoders
from narrative_layers.errors import UserError
from narrative_layers.formats.corpus import Text, write_corpus
from narrative_layers.jobs import import_vectors
from study import assert_same_table

NAN = np.ones((2, 3, 4))
NAN[1, 2, 0] = np.nan
BAD = {
    r"shape \(3,\)": np.ones(3),
    "not real numbers": np.full((3, 4), "a"),
    "cannot be read as an array": np.array([[1.0], [1.0, 2.0], []], dtype=object),
    "for 5 texts, but the study has 3. Give one for each line": np.ones((5, 4)),
    "Put the axes in the order": np.ones((3, 2, 4)),
    r"NaN or infinity for 1 of the texts in layer 1, first at index 2 \(n/a/2\)": NAN,
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_names_the_cause(tmp_path, message):
    np.save(name := str(tmp_path / "v.npy"), BAD[message])
    write_corpus(corpus := tmp_path / "corpus", [Text("n", "a", n, False, "") for n in range(3)])
    with pytest.raises(UserError, match=message):
        [encoder] = resolve_encoders([name], ["cls"], tmp_path / "pins").values()
        layers = [tmp_path / f"{n}.h5" for n in range(encoder.layers)]
        import_vectors.run(corpus, layers, tmp_path / "summary", name=name, revision="")


@pytest.mark.slow
def test_a_models_own_vectors_give_its_tables(marked_up, tmp_path, open_report):
    study, own = marked_up.copy_to(tmp_path / "study"), nl.load(marked_up.results)
    vectors = np.stack([own.embeddings(layer, "model", "mean") for layer in range(2)])
    np.save(study.folder / "deep.npy", vectors)
    np.save(study.folder / "flat.npy", vectors[-1].astype(np.float64))
    study.config["encoders"] = ["model", "deep.npy", "flat.npy"]
    assert "embed" not in study.run().jobs

    def rows(table, encoder, pooling):
        view = {"encoder": encoder, "pooling": pooling}
        return [r | dict.fromkeys(view, "") for r in study.table(table) if view.items() < r.items()]

    for table in ("gdv.csv", "evidence.csv", "confusion.csv", "units.csv"):
        assert rows(table, "model", "mean")
        assert_same_table(rows(table, "deep.npy", "given"), rows(table, "model", "mean"), 1e-9)
    assert "was given in deep.npy" in open_report(study, "#view=deep.npy").inner_text("#answer")
    study.config["encoders"] = ["flat.npy"]
    study.run()
    assert "layer" not in open_report(study).inner_text("#answer .finding")
