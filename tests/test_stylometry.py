"""Delta, whole works, key terms and the commonest words. --slow -rP prints the rates."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from narrative_layers.corpus.ablations import function_words
from narrative_layers.evidence.accuracy import accuracy
from narrative_layers.evidence.attribution import by_length
from narrative_layers.evidence.delta import delta_features
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.keyness import key_terms
from narrative_layers.evidence.probe import Probe, class_scores
from narrative_layers.evidence.settings import Settings
from narrative_layers.evidence.text_statistics import text_statistics
from narrative_layers.figures.palette import class_styles, colour_and_shape
from narrative_layers.formats.corpus import Text, write_corpus
from narrative_layers.formats.tables import read_table
from narrative_layers.jobs import words as words_job
from random_designs import RandomStudy
from shelf import as_texts
from simulation import AUTHOR_EFFECTS, Simulated, allowed

VOCABULARY = np.array([f"w{number}" for number in range(200)])
HABITS = 30  # from here on the words are so rare that a habit hardly crowds out the others


def written(study, habit=1.0, words=40):
    """A text for each of the study's rows. Each narrative has its own subject and hero, each author
    a length, and author N uses word HABITS + N `habit` times as often as the others do."""
    random, cell = study.random, study.design.cell
    rates = np.exp(0.5 * random.normal(size=(study.narrative.max() + 1, 200)))[study.narrative]
    rates *= np.exp(0.3 * random.normal(size=(cell.max() + 1, 200)))[cell] / np.arange(5, 205)
    rates[np.arange(len(rates)), HABITS + study.author] *= habit
    lengths = (words * random.uniform(0.5, 2, study.author.max() + 1)).astype(int)[study.author]
    return [
        " ".join(random.choice(VOCABULARY, length, p=own / own.sum())).replace(
            "w1 ", f"hero{story} "
        )
        for own, length, story in zip(rates, lengths, study.narrative, strict=True)
    ]


def books(seed=1, shape=(3, 4, 10), style=0):
    return Simulated(seed, style, 0, shape, cell=0.3).nested()


def test_delta_is_the_cosine_with_each_authors_profile_on_words_of_the_training_works():
    study = books()
    texts = [re.sub(r"hero\d+", "w1", text) for text in written(study, 2)]
    train = study.narrative % 3 > 0
    counts = np.array([[text.split().count(word) for word in VOCABULARY] for text in texts])
    order = np.lexsort((VOCABULARY, -counts[train].sum(axis=0)))[:12]
    rates = counts[:, order] / counts.sum(axis=1, keepdims=True)
    works = np.array([rates[study.narrative == n].mean(axis=0) for n in range(12) if n % 3])
    z_works, z_test = ((x - works.mean(0)) / works.std(0) for x in (works, rates[~train]))
    cosines = 1 - cdist(z_test, z_works.reshape(4, 2, -1).mean(axis=1), "cosine")
    rows, features = np.arange(len(texts)), delta_features(texts, 12)
    scores, _ = class_scores(features, rows, study.design, "author", train, ~train)
    assert scores / np.linalg.norm(z_test, axis=1, keepdims=True) == pytest.approx(cosines)


def curve(study):
    probe = Probe.on(study.design, np.arange(len(study.x)), "author", Settings(seed=study.seed))
    folds = list(probe.folds(lambda _: study.x))
    words = np.full(len(probe.rows), 100.0)
    return probe, folds, list(by_length(probe, folds, words, Settings(seed=study.seed)))


def test_passages_are_taken_together_within_their_work():
    sizes = np.array([[12, 3, 7], [12, 12, 1], [4, 12, 12]])
    probe, folds, rows = curve(Simulated(1, 0.15, 0, sizes=sizes, cell=0.1).nested())
    assert [row["passages"] for row in rows] == [1, 2, 5, 10, 12]
    assert rows[0]["accuracy"] == accuracy(folds, probe.design, "author", 1).value
    assert rows[-1]["words"] == round(100 * sizes.mean())
    cell, authors = probe.design.cell, probe.design.of_cell["author"]
    for row in rows:
        right = []
        for _, held_out, scores, _ in folds:
            for work in np.unique(cell[held_out]):
                own = scores[cell[held_out] == work]
                sums = (np.roll(own, -i, 0)[: row["passages"]].sum(0) for i in range(len(own)))
                right.append(np.mean([each.argmax() == authors[work] for each in sums]))
        assert row["accuracy"] == pytest.approx(np.mean(right))


def test_without_a_style_the_curve_stays_at_chance(seeds):
    leads, above = [], []
    for seed in seeds:
        whole = curve(RandomStudy(seed, 0, "nested"))[2][-1]
        leads.append(whole["accuracy"] - whole["chance"])
        above.append(whole["low"] > whole["chance"])
    print(f"\nwhole works: lead {np.mean(leads):+.1%}, interval above chance {np.mean(above):.1%}")
    assert abs(np.mean(leads)) < 0.01 + 3 * np.std(leads) / len(seeds) ** 0.5
    assert np.mean(above) <= allowed(seeds, 0.025)


def test_each_work_gets_its_nearest_authors_and_so_does_an_anonymous_one():
    study = books(2, (5, 4, 5), style=1)
    study.author[study.narrative == 5] = 9
    study.x[study.narrative == 0] += AUTHOR_EFFECTS[3] - AUTHOR_EFFECTS[0]
    constant, varying = study.measured([np.ones_like(study.x), study.x], 19)[1::2]
    assert not any("first" in row for row in constant.tables["works"])
    odd = [row for row in varying.tables["works"] if row["first"] != row["author"]]
    assert [(r["narrative"], r["first"], r["has_other_works"]) for r in odd] == [
        (0, 3, True),
        (5, 1, False),
    ]
    # With `within`, only those who share a work's genre are candidates.
    study.within = np.isin(study.author, [2, 3, 9]).tolist()
    *_, anonymous = study.measured(permutations=19)[1].tables["works"]
    assert {anonymous["first"], anonymous["second"]} == {2, 3}
    assert "third" not in anonymous


def test_terms_are_listed_only_where_authors_have_habits(seeds):
    listed, found, false = [], [], []
    for seed in range(1001, 1601) if len(seeds) > 100 else seeds[:8]:
        study = RandomStudy(seed, 0)
        listed.append(len(list(key_terms(written(study), study.design, Settings(seed=seed)))))
        if seed % 4 == 0:
            rows = list(key_terms(written(study, 8), study.design, Settings(seed=seed)))
            true = [row["term"] == f"w{HABITS + row['author']}" for row in rows if row["score"] > 0]
            found.append(sum(true) / len(set(study.author)))
            false += [not each for each in true]
    print(
        f"\nwithout habits, any term in {np.mean(np.array(listed) > 0):.1%}, {np.mean(listed):.2f} "
        f"on average; habits found {np.mean(found):.0%}, false among them {np.mean(false):.0%}"
    )
    assert np.mean(np.array(listed) > 0) <= allowed(listed)
    assert np.mean(found) > (0.5 if len(seeds) > 100 else 0.2)
    assert np.mean(false) <= allowed(false, 0.2)


def test_marks_count_a_hero_does_not_and_the_prompts_words_are_marked(tmp_path):
    study = books(shape=(4, 6, 10))
    texts = [
        Text(
            f"n{n}",
            f"a{a}",
            i,
            False,
            text + " thou, don't; upon" * int(a == 0) + " Holmes" * 9 * (n in (4, 5)),
        )
        for i, (n, a, text) in enumerate(
            zip(study.narrative, study.author, written(study), strict=True)
        )
    ]
    write_corpus(tmp_path / "corpus", texts)
    (tmp_path / "statistics").write_text(json.dumps(text_statistics([text.text for text in texts])))
    paths = (tmp_path / name for name in ("corpus", "statistics", "words"))
    words_job.run(*paths, settings={}, described={"": {"a0": "Says Thou.", "a1": "upon"}})
    table = read_table(tmp_path / "words")
    top = table[table["author"] == "a0"].head(5)
    assert dict(zip(top["term"], top["in_prompt"], strict=True)) == {
        **dict.fromkeys([",", ";", "don't", "upon"], 0),
        "thou": 1,
    }
    assert (top["rate_elsewhere"] == 0).all()
    assert not table["term"].str.contains("holmes|hero").any()


def test_a_design_that_cannot_be_tested_lists_no_term():
    design = Design(["a", "b"], ["x", "y"])
    assert not list(key_terms(["one two", "one three"], design, Settings()))


def test_only_the_words_common_to_the_narratives_are_kept():
    texts = ["Tom, Tom and Tom; the end.", "The cat and the dog!", "And I don\u2019t, the fool."]
    altered = function_words(as_texts([*texts, "I don't."], "abcd"), kept=2)
    assert altered.texts == ["X, X and X; the X.", "The X and the X!", "And X X, the X.", "X X."]
    assert (
        function_words(as_texts(["我的船走了。", "他的马跑了。"], "ab"), kept=2).texts[0]
        == "X 的X X 了。"
    )
    assert function_words(as_texts(texts), kept=2).texts == [None] * 3


def test_no_two_authors_share_a_colour():
    assert len({colour_and_shape(index)[0] for index in range(200)}) == 200
    authors = [f"author {n // 2}" for n in range(48)]
    styles = class_styles(
        pd.DataFrame({"narrative": range(48), "author": authors}), "narrative", as_works=True
    )
    assert (len(set(styles.values())), len({colour for colour, _ in styles.values()})) == (48, 24)
