"""The settings `by` and `within`. docs/methods.md has the rates of --slow; run it with -rP."""

import copy
import csv
from dataclasses import asdict, replace
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import narrative_layers as nl
from narrative_layers.corpus.source import read_source
from narrative_layers.errors import UserError
from narrative_layers.evidence import matching
from narrative_layers.evidence.adjustment import adjust
from narrative_layers.evidence.contrasts import contrasts
from narrative_layers.evidence.groups import (
    _across_groups,
    _naming_the_group,
    matched_rows,
    measure_groups,
)
from narrative_layers.evidence.measure import measure_estimates
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.measured import Family
from narrative_layers.geometry.arrays import standardise
from narrative_layers.report.comparison import compare
from narrative_layers.report.verdict import Verdict, verdict
from narrative_layers.validation import validate
from random_designs import RandomStudy
from shelf import write
from simulation import AUTHOR_EFFECTS, Simulated, allowed, rows_only, views

ALL = Family(None, "model", "mean")
CLAIMS = {Verdict.STYLE, Verdict.WORKS}


@pytest.fixture(autouse=True)
def fewer_comparisons(monkeypatch):
    monkeypatch.setattr(matching, "COMPARISONS", 5000)


def joined(groups):
    """One study of these, which are (study, rows) by name."""
    whole = copy.copy(next(iter(groups.values()))[0])
    for name in ("x", "narrative", "author", "original"):
        setattr(whole, name, np.concatenate([getattr(s, name)[r] for s, r in groups.values()]))
    whole.copies = np.arange(len(whole.x))
    names = np.repeat(list(groups), [len(rows) for _, rows in groups.values()])
    return whole, replace(whole.sample, groups={g: np.flatnonzero(names == g) for g in groups})


def measured(study, sample, layers=None):
    families = {}
    for number, x in enumerate([study.x] if layers is None else layers):
        found = measure_groups(
            ALL, x.__getitem__, sample, Settings(permutations=19, seed=study.seed)
        )
        for family, factors in found.items():
            for each in factors:
                each.row.layer = number
            families.setdefault(family, []).extend(factors)
    return families


def random_groups(seed, styles):
    """Groups that share a random design, but each lack some of its narratives and texts."""
    groups = {}
    for number, style in enumerate(styles):
        study, random = RandomStudy(seed, style, draw=number), np.random.default_rng([seed, number])
        has = random.random(study.narrative.max() + 1) < random.choice([1, 1, 0.8])
        kept = has[study.narrative] & (random.random(len(study.x)) < random.choice([1, 1, 0.6]))
        groups[f"g{number}"] = study, np.flatnonzero(kept)
    return joined(groups)


@rows_only()
def matched(study, sample, layers):
    """The part of `measured` that the contrasts between groups rest on."""
    settings, families = Settings(seed=study.seed), {}

    @cache  # a group is often cut to the same texts for each of its rivals
    def estimates(rows):
        rows, found = np.array(rows), []
        for number, x in enumerate(layers):
            for each in measure_estimates(x[rows], sample.design.subset(rows), settings):
                each.row.layer = number
                found.append(each)
        return found

    for pair in combinations(sample.groups, 2):
        sides = matched_rows(sample, *(sample.groups[name] for name in pair), study.seed)
        for group, rival, rows in zip(pair, pair[::-1], sides, strict=True):
            if len(rows) > 1:
                families[ALL._replace(group=group, matched_with=rival)] = estimates(tuple(rows))
    return families


def differences(study, sample, measure=matched):
    """By factor and measure, the contrasts between groups at two layers."""
    found = {}
    for row in contrasts(measure(study, sample, study.layers(2)), Settings()):
        if row.kind == "groups":
            found.setdefault(f"{row.factor} {row.measure}", []).append(row)
    return found


def rates(outcomes):
    shares = {key: np.mean(own) for key, own in outcomes.items()}
    print(*(f"\n  {key}: {share:.1%} of {len(outcomes[key])}" for key, share in shares.items()))
    return shares


def test_equal_groups_are_not_told_apart_and_unequal_ones_are(seeds):
    wrong, found = {}, {}
    for seed in seeds[: len(seeds) * 3 // 4 if len(seeds) > 100 else 4]:
        style = seed % 3 * 0.25
        for key, rows in differences(*random_groups(seed, [style] * (2 + seed % 2))).items():
            wrong.setdefault(key, []).append(any(row.clear for row in rows))
        if seed % 3 == 0:
            for key, rows in differences(*random_groups(seed, [0.1, 1])).items():
                found.setdefault(key, []).append(any(row.clear and row.stronger for row in rows))
    assert max(rates(wrong).values()) <= allowed(wrong["author gdv"])
    shares = rates(found)
    assert shares["author match_accuracy"] >= 0.7 if len(seeds) > 100 else max(shares.values()) > 0


def test_those_rates_are_of_the_contrasts_that_a_study_gets():
    """Groups a and b have one design, and each has to be cut to match c."""

    def found(measure):
        parts = [Simulated(seed, 0.3, shape=(6, 3, 2)) for seed in range(3)]
        rows = [np.arange(36), np.arange(36), np.arange(5, 36)]
        return differences(
            *joined(dict(zip("abc", zip(parts, rows, strict=True), strict=True))), measure
        )

    assert len(found(matched)) == 5
    assert found(matched) == found(measured)


def test_a_group_gets_what_it_would_as_a_study_of_its_own():
    first, second = Simulated(1, 1), Simulated(2, 0.2, keep=0.7)
    study, sample = joined({"a": (first, np.arange(150)), "b": (second, np.arange(len(second.x)))})
    second.seed = study.seed
    [_, inside] = measured(study, sample)[ALL._replace(group="b")]
    alone = second.measured(permutations=19)[1].row
    unadjusted = {key: v for key, v in asdict(alone).items() if not key.endswith("adjusted")}
    assert unadjusted.items() < asdict(inside.row).items()


def test_a_group_does_not_win_by_having_only_the_easy_narratives():
    """Both groups have the very same vectors, but only one has the noisy narratives."""
    both = Simulated(1, 0.7, shape=(24, 5, 2))
    both.x[both.narrative >= 12] += 4 * both.random.normal(size=(120, 16))
    study, sample = joined({"all": (both, np.arange(240)), "easy": (both, np.arange(120))})
    assert [rows.tolist() for rows in matched_rows(sample, *sample.groups.values(), 0)] == [
        list(range(120)),
        list(range(240, 360)),
    ]
    families = measured(study, sample)
    adjust(families[ALL._replace(group="easy")])
    together, *groups = views(families)
    column = compare({view.group: view for view in groups}, together)[0]
    assert column.sentence.startswith("The easiest is easy")
    assert column.sentence.endswith("It cannot be told from all.")


def test_groups_with_nothing_in_common_are_not_tested():
    both = Simulated(1, 1, 0, shape=(6, 4, 4)).nested()
    early = np.flatnonzero(both.narrative % 6 < 3)
    study, sample = joined({"a": (both, early), "b": (both, np.setdiff1d(range(96), early))})
    families = measured(study, sample)
    together, *groups = views(families)
    assert "None is named the best" in compare({v.group: v for v in groups}, together)[0].sentence
    # A probe can still be carried from one to the other, as from an author's novels to the plays.
    across = [row for row in families[ALL][1].tables["groups"] if row.get("fitted_on") == "a"]
    assert [row["tested_on"] for row in across if row["low"] > row["chance"]] == ["a", "b"]


def test_a_probe_carries_over_only_to_a_group_with_the_same_styles():
    parts = {name: Simulated(seed, 0, shape=(12, 5, 2)) for seed, name in enumerate("abc")}
    for name, part in parts.items():
        part.x += AUTHOR_EFFECTS[part.author + 5 * (name == "c")] + 2 * (name == "b")
    study, sample = joined({name: (part, np.arange(120)) for name, part in parts.items()})
    families = measured(study, sample)
    naming, *rows = families[ALL][1].tables["groups"]
    accuracy = {row["fitted_on"] + row["tested_on"]: row["accuracy"] for row in rows}
    assert accuracy["ab"] > 0.6 > accuracy["ac"]
    assert accuracy["cc"] == pytest.approx(families[ALL._replace(group="c")][1].row.probe_accuracy)
    assert naming["low"] > naming["chance"] == pytest.approx(1 / 3)


def test_without_an_effect_no_group_is_named_and_no_probe_carries_over(seeds):
    above = {"named": [], "carried over": []}
    for seed in seeds[: len(seeds) // 2 if len(seeds) > 100 else 3]:
        study, sample = random_groups(seed, [0, 0])
        scaled = standardise(study.x)
        given = (lambda train, scaled=scaled: scaled), sample, Settings(seed=seed)
        for row in filter(None, [_naming_the_group(*given), *_across_groups(*given)]):
            if row["target"] == "group" or row["fitted_on"] != row["tested_on"]:
                key = "named" if row["target"] == "group" else "carried over"
                above[key].append((row["low"] or 0) > row["chance"])
    assert max(rates(above).values()) <= allowed(above["named"])


def test_with_one_work_an_author_in_each_group_a_probe_carries_over_only_by_chance():
    leads = []
    for seed in range(8):
        both = Simulated(seed, 0, 0, shape=(2, 4, 6), cell=0.1).nested()
        parts = {
            name: (both, np.flatnonzero(both.narrative % 2 == i)) for i, name in enumerate("ab")
        }
        rows = measured(*joined(parts))[ALL][1].tables["groups"]
        leads += [row["accuracy"] - row["chance"] for row in rows if row["target"] == "author"]
    assert len(leads) == 16
    assert abs(np.mean(leads)) < 0.08


def test_an_author_whose_only_peer_is_anonymous_is_not_counted_as_named():
    study = Simulated(1, 1, 0, shape=(3, 4, 4)).nested()
    study.author[study.narrative == 11] = 9
    study.within = (study.author > 2).tolist()
    works = study.measured(permutations=19)[1].tables["works"]
    assert {row["author"] for row in works if row["has_other_works"]} == {0, 1, 2}


def with_genres(seed, style):
    """Each author favours one genre, which moves the vectors. Some keep to it altogether."""
    study = RandomStudy(seed, style, authors=6 + seed % 5)
    random, cell = study.random, study.design.cell
    genres, author_of_cell = random.integers(2, 4), np.zeros(cell.max() + 1, dtype=int)
    author_of_cell[cell] = study.author
    strays = random.random(len(author_of_cell)) < random.choice([0, 0.15])
    genre = ((author_of_cell + strays) % genres)[cell]
    study.x += 2 * study.x.std(axis=0) * random.normal(size=(genres, study.x.shape[1]))[genre]
    return study, genre.tolist()


def test_within_keeps_a_genre_from_passing_for_style(seeds):
    outcomes = {}
    for seed in seeds if len(seeds) < 100 else range(1, 1001):
        for key, style, within in (("without", 0, 0), ("wrong", 0, 1), ("found", 1, 1)):
            if key == "wrong" or seed % 4 == 0:
                study, genre = with_genres(seed, style)
                study.within = genre if within else None
                rows = study.style(study.layers(), 199, strength=key == "wrong")
                outcomes.setdefault(key, []).append(verdict(rows) in CLAIMS)
                if key == "wrong":
                    above = (rows[0].match_accuracy_low or 0) > 0.5
                    outcomes.setdefault("matching above chance", []).append(above)
    shares = rates(outcomes)
    assert max(shares["wrong"], shares["matching above chance"]) <= allowed(outcomes["wrong"])
    assert min(shares["without"], shares["found"]) >= 0.8


def test_within_sets_the_probes_chance_and_leaves_out_an_author_with_no_rival():
    study = Simulated(1, 0, 0, shape=(4, 5, 5)).nested()
    genre = np.array(["verse", "verse", "prose", "prose", "drama"])[study.author]
    study.x += 3 * AUTHOR_EFFECTS[study.author // 2]
    labels = {"narrative": study.narrative, "author": study.author}
    plain, within = (nl.measure(study.x, **labels, within=w).iloc[1] for w in (None, genre))
    assert plain["consistency_p"] < 0.01 < 0.05 < within["consistency_p"]
    assert plain["probe_low"] > plain["chance"]
    assert within["probe_low"] < within["chance"] == pytest.approx(0.5)
    assert "left out 20 texts that “within” leaves with no other author" in within["note"]
    with pytest.raises(ValueError, match="same for all texts of one narrative"):
        nl.measure(study.x, **labels, within=np.arange(100) % 2)


def read(folder, rows, **config):
    with (folder / "t.csv").open("w", newline="") as file:
        header = ("narrative", "author", "repeat", "Source Model", "text")
        csv.writer(file).writerows([header, *((*row, "Some words.") for row in rows)])
    settings = validate({"corpus": str(folder / "t.csv")} | config).reading(str(folder / "t.csv"))
    return read_source(Path(settings.pop("source")), **settings)


def test_each_group_may_number_its_repeats_from_one(tmp_path):
    rows = [("n", "a", 1, "x"), ("n", "a", 1, "y"), ("n", "b", 1, "")]
    source = read(tmp_path, rows, by="Source Model")
    assert [text.id for text in source.texts] == ["n/a/1@x", "n/a/1@y", "n/b/1"]
    assert source.remarks[0].startswith("These texts have no source_model")


def test_the_files_of_two_groups_are_not_joined_into_one_work(tmp_path):
    write(tmp_path, {f"{a}_{m}/tale.txt": f"By {a} and {m}." for a in "ab" for m in "xy"})
    config = {"corpus": str(tmp_path), "files": "{author}_{model}/{narrative}.txt", "by": "model"}
    settings = validate(config).reading(str(tmp_path))
    source = read_source(Path(settings.pop("source")), **settings)
    assert [t.id for t in source.texts] == [f"tale/{a}/1@{m}" for a in "ab" for m in "xy"]
    assert "joined" not in " ".join(source.remarks)


@pytest.mark.parametrize(
    ("labels", "config", "message"),
    [
        ("xyxy", {"by": "model"}, "no text has the label 'model'. Choose from source_model"),
        ("xxxx", {"by": "source_model"}, "needs 2 to 12 values, and has 1"),
        ("xXyy", {"by": "source_model"}, "differs from 'x' only in case"),
        ("xyxy", {"by": "Author"}, "is a factor already"),
        ("xyxy", {"by": "genre", "within": "genre"}, "analysed apart already"),
        ("xyxx", {"within": "source_model"}, "n by a has both the source_model 'x' and 'y'"),
        ("xxyy", {"within": "source_model"}, "no two authors share"),
        ("xx  ", {"within": "source_model"}, "these have no source_model: n/b"),
    ],
)
def test_a_label_that_cannot_serve_is_refused(tmp_path, labels, config, message):
    rows = [("n", "aabb"[number], number, label) for number, label in enumerate(labels)]
    with pytest.raises(UserError, match=message):
        read(tmp_path, rows, **config)
