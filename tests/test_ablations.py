import numpy as np
import pytest

import narrative_layers as nl
from narrative_layers.catalogue import ABLATIONS
from narrative_layers.config import Config
from narrative_layers.corpus.ablations import nameless, shuffled, unpunctuated
from narrative_layers.files import read_json
from narrative_layers.formats.corpus import read_corpus, write_corpus
from narrative_layers.formats.tables import select
from narrative_layers.jobs import ablate
from shelf import as_texts

CHINESE = "老水手望着港口的风暴\uff0c担心他的船。"
HINDI = "बूढ़ा नाविक तूफ़ान को देखता रहा।"
ENGLISH = "The old sailor watched the storm,\nand worried about his boat."
NAMED = "It rained on Gray."


def test_shuffling_keeps_the_words_and_depends_on_the_text_and_seed_alone():
    [english], [hindi, again, chinese] = (
        shuffled(as_texts(texts), 0).texts for texts in ([ENGLISH], [HINDI, ENGLISH, CHINESE])
    )
    assert english == again != shuffled(as_texts([ENGLISH]), 1).texts[0]
    for before, after in ((ENGLISH, english), (HINDI, hindi)):
        assert before != after
        assert sorted(before.split()) == sorted(after.split())
    assert chinese is None


def test_punctuation_case_and_line_breaks_go_in_any_script():
    texts = ["\u201cDon\u2019t\u2014GO,\u201d\n\nsaid Émile.", CHINESE, HINDI, "?!"]
    expected = ["dont go said émile", "老水手望着港口的风暴担心他的船", HINDI[:-1], None]
    assert unpunctuated(as_texts(texts)).texts == expected


def test_names_are_masked_wherever_they_stand():
    texts = [
        "Holmes's pipe lay cold. Then I saw Mr. Watson, and Émile too.",
        "Alas, said Holmes to The Hound: \u201cWhere is the key to the door?\u201d\nWATSON slept.",
        HINDI,
    ]
    assert nameless(as_texts(texts)).texts == [
        "X's pipe lay cold. Then I saw X. X, and X too.",
        "Alas, said X to The X: \u201cWhere is the key to the door?\u201d\nX slept.",
        None,
    ]
    assert "German" in nameless(as_texts(["Der alte Seemann sah den Sturm im Hafen."])).remark


@pytest.mark.parametrize(
    ("texts", "applies", "words"),
    [
        ([CHINESE, HINDI, NAMED], False, "cannot apply: 2 of the texts have no capital"),
        ([ENGLISH, ENGLISH], False, "cannot apply: 2 of the texts"),
        ([NAMED, ENGLISH, HINDI], True, "1 of the texts have no capital"),
    ],
)
def test_an_ablation_says_where_it_cannot_apply(tmp_path, texts, applies, words):
    corpus, copy, summary = (tmp_path / name for name in ("corpus", "copy", "summary"))
    write_corpus(corpus, as_texts(texts))
    ablate.run(corpus, copy, summary, alter=nameless)
    assert read_json(summary)["applies"] == applies
    assert words in read_json(summary)["note"]
    assert (read_corpus(copy) != read_corpus(corpus)) == applies


def test_an_ablation_reruns_nothing_that_was_measured_before(study):
    kept = [*study.results.glob("embeddings/**/*.h5"), *study.results.glob("work/*/**/layer*")]
    kept += [study.results / name for name in ("evidence.csv", "gdv.csv", "confusion.csv")]
    before = [path.stat().st_mtime_ns for path in kept]
    study.config |= {"ablations": ["shuffled"]}
    jobs = study.run().jobs
    assert [path.stat().st_mtime_ns for path in kept] == before
    assert (jobs["ablate"], jobs["evidence"], jobs["figure"]) == (1, 2, 2)

    loaded = nl.load(study.results)
    rows = select(loaded.controls, control="shuffled", factor="narrative")
    assert rows["layer"].tolist() == [0, 1]
    row = select(loaded.contrasts, against="shuffled", factor="narrative", measure="gdv", layer=1)
    own = select(loaded.evidence, factor="narrative", layer=1)
    assert np.isclose(row["difference"].item(), own["gdv"].item() - rows["gdv"].iloc[1])
    assert row["difference"].item() != 0
    assert "removes the order of the words" in (study.results / "report.html").read_text("utf-8")

    study.config["ablations"] = []
    study.run("results/small/work/cleaned")
    assert not [*study.results.glob("embeddings/*~*"), *study.results.glob("ablations/*")]


def test_the_config_offers_each_ablation_of_the_catalogue():
    offered = Config.model_json_schema()["properties"]["ablations"]["items"]["enum"]
    assert offered == [each.name for each in ABLATIONS if each.function]
