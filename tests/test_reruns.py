"""The table in docs/reruns.md, row by row."""

import json
import os
import shutil
from contextlib import chdir

import pytest

from narrative_layers.engine.layout import Layout
from narrative_layers.validation import validate
from study import EXCERPTS, PROMPT, Study, assert_same_table, author, narrative

RECORD = {"provenance", "report"}
FIGURES = {"figure", "study_figure"}
AFTER_MDS = {"project", "gdv", "gdv_table", "clean_up", "figure", "explorer", "report"}


def usable_for(study, replies):
    """The corpus rows that these replies supplied."""
    texts = {reply["text"] for reply in replies}
    return [row for row in study.corpus() if row["text"] in texts]


def rerun(study, *arguments):
    """The run, and the replies it asked for."""
    before = study.replies()
    run = study.run(*arguments)
    return run, [reply for name, reply in study.replies().items() if name not in before]


def test_nothing_a_checkout_or_reordered_keys(study):
    for path in study.folder.rglob("*"):
        if not {"results", "store", ".snakemake"} & set(path.relative_to(study.folder).parts):
            path.touch()
    study.config["rewriter"] = dict(reversed(study.config["rewriter"].items()))
    study.config = dict(reversed(study.config.items()))
    assert "Nothing to be done" in study.run().output


def test_figure_setting(study):
    study.config["figures"]["dpi"] = 60
    assert set(study.run("--dry-run").jobs) == FIGURES | RECORD


def test_mds_setting(study):
    study.config["mds"] = {"max_iter": 1}
    assert set(study.run("--dry-run").jobs) == AFTER_MDS | RECORD
    run = study.run("results/small/gdv.csv")
    assert run.jobs["project"] == 2  # both layers' MDS, and no PCA
    assert "did not converge" in run.output


@pytest.mark.slow
def test_one_more_encoder_then_one_fewer(study, finished, encoder):
    shutil.copytree(encoder, study.folder / "second").joinpath("README.md").touch()
    study.config["encoders"].insert(0, "second")
    run, asked = rerun(study)
    assert not asked
    assert [count for rule, count in run.jobs.items() if rule.startswith("embed")] == [1]
    assert (run.jobs["project"], run.jobs["evidence"], run.jobs["explorer"]) == (4, 2, 1)
    assert not {"rewrite", "gather", "control"} & set(run.jobs)

    study.config["encoders"].remove("second")
    assert not {"embed", "project"} & set(study.run().jobs)
    assert study.table("gdv.csv") == finished.table("gdv.csv")
    assert not list(study.results.glob("*/second"))


@pytest.mark.parametrize(
    ("key", "value", "is_new"),
    [
        ("authors", [author("judge")], lambda row: row["author"] == "judge"),
        ("narratives", [narrative("market")], lambda row: row["narrative"] == "market"),
        ("repeats", 1, lambda row: row["repeat"] == 3),
    ],
    ids=["author", "narrative", "repeat"],
)
def test_one_more(study, finished, key, value, is_new):
    study.config[key] += value
    run, asked = rerun(study, "results/small/gdv.csv")
    new = [row for row in study.corpus() if is_new(row)]
    assert run.jobs["rewrite"] == len(new) == 4
    assert [row for row in study.corpus() if not is_new(row)] == finished.corpus()
    assert all(row in usable_for(study, asked) for row in new if not row["original"])
    old_texts = {row["text"] for row in finished.corpus()}
    assert run.forward_passes == len({row["text"] for row in new} - old_texts)
    assert study.table("gdv.csv") != finished.table("gdv.csv")


def test_one_more_pooling(study, finished):
    study.config["poolings"] = ["cls", "mean"]
    run, asked = rerun(study, "results/small/gdv.csv")
    assert (asked, run.forward_passes) == ([], finished.first_run.forward_passes)
    assert {row["pooling"] for row in study.table("gdv.csv")} == {"cls", "mean"}


def test_a_new_name_asks_again_and_a_new_title_or_study_does_not(study):
    study.config["study"] = "renamed"
    study.config["narratives"][0]["title"] = "The Storm"
    study.config["narratives"][1]["name"] = "yard"
    assert "4 requests are needed" in study.run("plan").output


@pytest.mark.slow
def test_one_fewer(study):
    study.config["authors"].pop()
    run, asked = rerun(study)
    assert (asked, run.forward_passes) == ([], 0)
    assert {"rewrite"}.isdisjoint(run.jobs)
    assert set(run.jobs) > FIGURES
    assert {row["author"] for row in study.table("quality.csv")} == {"", "pirate"}
    assert not list(study.results.glob("rewrites/*/poet"))
    assert "/poet/" not in "".join(
        p.read_text() for p in study.results.glob("projections/**/*.csv")
    )


@pytest.mark.slow
def test_one_excerpt(study, finished):
    (study.folder / "garden.txt").write_text(
        "A boy lost a silver coin in the well and wept all day."
    )
    run, asked = rerun(study, "results/small/gdv.csv")
    assert run.jobs["rewrite"] == 4
    assert all("silver coin" in reply["request"]["messages"][1]["content"] for reply in asked)
    assert study.corpus()[:4] == finished.corpus()[:4]
    assert run.forward_passes == len({row["text"] for row in study.corpus()[4:]})


@pytest.mark.parametrize("change", ["prompt", "temperature"])
def test_prompt_or_sampling_and_back(study, finished, change):
    (study.folder / "other.txt").write_text(PROMPT.replace("Describe", "Narrate"))
    study.config["rewriter"][change] = {"prompt": "other.txt", "temperature": 0.9}[change]
    run, asked = rerun(study, "results/small/corpus.jsonl")
    assert run.jobs["rewrite"] == len(usable_for(study, asked)) == 6

    study.config = finished.config
    assert rerun(study, "results/small/corpus.jsonl")[1] == []
    assert study.corpus() == finished.corpus()


def edit(study, module, addition="\nEDITED = 1\n"):
    with (study.folder / "workflow/narrative_layers" / module).open("a") as file:
        file.write(addition)


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("geometry/mds.py", AFTER_MDS),
        ("figures/lines.py", {"figure", "study_figure", "report"}),
        ("report/page/main.js", {"report"}),
    ],
)
def test_library_code(study, module, rules):
    edit(study, module)
    assert set(study.run("--dry-run").jobs) == rules


def test_an_edit_to_the_config_or_the_client_reschedules_no_rewrite(study):
    for module in ("config.py", "rewrite/client.py", "rewrite/local/generator.py"):
        edit(study, module)
    assert "rewrite" not in study.run("--dry-run").jobs


def test_rewrite_and_embedding_code(study, finished):
    edit(study, "rewrite/cleaning.py")
    edit(study, "embed/model.py")
    run, asked = rerun(study, "results/small/gdv.csv")
    assert (run.jobs["rewrite"], asked) == (8, [])
    assert run.forward_passes == finished.first_run.forward_passes


@pytest.mark.slow
def test_results_deleted(study, finished):
    shutil.rmtree(study.folder / "results")
    shutil.rmtree(study.folder / ".snakemake")
    run, asked = rerun(study)
    assert (asked, run.forward_passes, run.jobs) == ([], 0, finished.first_run.jobs)
    for name in ("gdv.csv", "evidence.csv", "quality.csv"):
        assert_same_table(study.table(name), finished.table(name))


@pytest.mark.parametrize(
    ("pattern", "rule"),
    [
        ("evidence.csv", "evidence_table"),
        ("corpus.jsonl", "gather"),
        ("embeddings/*/cls/layer_01.h5", "embed"),
        ("projections/*/cls/mds/layer_00.csv", "project"),
    ],
)
def test_a_deleted_output_is_missed(study, pattern, rule):
    [path] = study.results.glob(pattern)
    path.unlink()
    assert rule in study.run("--dry-run").jobs


def test_the_default_target_asks_for_every_file_that_a_study_shows(marked_up):
    with chdir(marked_up.folder):
        asked = Layout(validate(marked_up.config)).outputs()
    made = (path.relative_to(marked_up.results) for path in marked_up.results.rglob("*"))
    shown = {p for p in made if p.parts[0] not in ("logs", "work", "rewrites")}
    files = {f"<results>/{path}" for path in shown if (marked_up.results / path).is_file()}
    assert set(asked) == files


def test_an_upgrade_leaves_no_old_number_under_the_new_versions_name(study, finished, tmp_path):
    (newer := tmp_path / "site/scipy-1.99.0.dist-info").mkdir(parents=True)
    (newer / "METADATA").write_text("Name: scipy\nVersion: 1.99.0\n")
    study.environment["PYTHONPATH"] = str(newer.parent)
    study.config["figures"]["dpi"] = 60
    # In two runs, since Snakemake skips what follows from files that came out the same.
    first, asked = rerun(study, "results/small/provenance.json")
    assert (asked, first.forward_passes) == ([], 0)
    assert first.jobs | study.run("--dry-run").jobs == finished.first_run.jobs
    assert (
        json.loads((study.results / "provenance.json").read_text())["versions"]["scipy"] == "1.99.0"
    )


def test_comments_and_messages_rerun_nothing(study):
    edit(study, "embed/model.py", "\n# A comment.\n")
    edit(study, "errors.py")
    assert "Nothing to be done" in study.run("--dry-run").output


def test_without_snakemakes_records_another_tables_results_are_not_kept(tmp_path, encoder):
    rows = [(n, a, f"{text} So said {a}.") for n, text in EXCERPTS.items() for a in "xy"]
    study = Study.of_table(tmp_path, encoder, rows)
    (tmp_path / "other.csv").write_text((tmp_path / "texts.csv").read_text().replace("So", "Thus"))
    targets = ("results/small/gdv.csv", "results/small/provenance.json")
    study.run(*targets)
    corpus, table = study.corpus(), study.table("gdv.csv")
    study.config["corpus"] = "other.csv"
    study.make_corpus()
    shutil.rmtree(tmp_path / ".snakemake")
    study.config["corpus"] = "texts.csv"
    assert study.run(*targets).forward_passes == 0
    assert (study.corpus(), study.table("gdv.csv")) == (corpus, table)
    assert "Nothing to be done" in study.run(*targets).output


def test_results_copied_in_from_elsewhere_are_rebuilt(study):
    provenance = study.results / "provenance.json"
    before = provenance.stat()
    provenance.write_text(provenance.read_text().replace('"repeats": 2', '"repeats": 3'))
    os.utime(provenance, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert {"rewrite", "embed", "evidence"} <= set(study.run("--dry-run").jobs)
