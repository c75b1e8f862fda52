import json
import re
import zipfile

import h5py
import numpy as np
import pytest
import torch
import yaml

import narrative_layers as nl
from narrative_layers.geometry.gdv import gdv
from study import CHAT_MODEL, EXCERPTS, ROOT, Study, author


def test_corpus_has_real_rewrites_and_originals(finished):
    corpus, replies = finished.corpus(), finished.replies().values()
    assert [row["original"] for row in corpus] == [True] * 2 + [False] * 6
    assert corpus[0]["text"] == EXCERPTS["storm"]
    assert {row["text"] for row in corpus[2:]} <= {reply["text"] for reply in replies}
    assert len({reply["request"]["seed"] for reply in replies}) == len(replies)
    for reply in replies:
        assert reply["served_model"].startswith(CHAT_MODEL)
        assert reply["prompt_tokens"] > 0
    assert f"Stored {len(replies)} new replies" in finished.first_run.output


def test_gdv_table_follows_from_the_stored_embeddings_and_projections(finished):
    corpus, rows = finished.corpus(), finished.table("gdv.csv")
    [view] = finished.results.glob("embeddings/*/cls")
    assert len(rows) == 2 * 3 * 2
    for row in rows:
        name = f"layer_{int(row['layer']):02d}"
        with h5py.File(view / f"{name}.h5") as file:
            assert list(file["id"].asstr()) == [text["id"] for text in corpus]
            assert (file["embeddings"].shape, file["embeddings"].dtype) == ((8, 384), np.float32)
            points = file["embeddings"][:]
        if row["space"] != "full":
            table = finished.table(f"projections/{view.parent.name}/cls/{row['space']}/{name}.csv")
            points = [(float(point["x"]), float(point["y"])) for point in table]
        expected = gdv(points, [text[row["factor"]] for text in corpus])
        assert float(row["gdv"]) == pytest.approx(expected, abs=1e-8)
        assert (row["gdv"] == "0") == (row["layer"] == "0")


def test_figures_and_provenance(finished):
    for suffix in ("png", "pdf"):
        names = sorted(path.name[:4] for path in finished.results.glob(f"figures/*/cls/*.{suffix}"))
        assert names == ["conf", *(f"fig{number}" for number in range(1, 8)), "loca"]
    provenance = json.loads((finished.results / "provenance.json").read_text())
    assert provenance["config"]["mds"]["max_iter"] == 300
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    assert provenance["encoders"][0]["device"] == (accelerator.type if accelerator else "cpu")
    assert provenance["versions"]["torch"].startswith("2.")
    assert {"storm.txt", "prompt.txt"} <= set(provenance["input_sha256"])


def test_plan_counts_and_prices_without_asking(study):
    before = study.replies()
    assert "0 requests are needed" in study.run("plan").output
    study.config["authors"].append(author("judge"))
    study.config["rewriter"]["prices"] = {"input": 1e6, "output": 2e6}
    plan = study.run("plan").output
    pattern = r"4 requests .* (\d+) input and (\d+) output tokens, costing ([\d.]+)"
    sent, received, cost = map(float, re.search(pattern, plan).groups())
    assert "the design is too small for any test" in plan
    assert cost == sent + 2 * received > 0
    assert study.replies() == before
    study.config["poolings"] = ["mean"]
    study.run("plan")
    assert list(study.results.glob("embeddings/*/cls/*.h5"))


def test_snakemake_report(study):
    study.run("--report", "bundle.zip")
    with zipfile.ZipFile(study.folder / "bundle.zip") as bundle:
        names = bundle.namelist()
        page = bundle.read("bundle/report.html").decode()
    assert any(name.endswith("fig5_gdv.png") for name in names)
    assert "Lower is more clustered" in page
    assert "Evidence" in page


def test_a_truncated_layer_is_named(study):
    [layer] = study.results.glob("embeddings/*/cls/layer_01.h5")
    layer.write_bytes(layer.read_bytes()[:2000])
    assert "layer_01.h5 is damaged" in study.run("paper", fails=True).output


@pytest.mark.slow
def test_undefined_statistics_do_not_stop_a_study(tmp_path, encoder):
    rows = [("a", "x", "One text."), ("a", "x", "Another."), ("b", "y", "A third.")]
    study = Study.of_table(tmp_path, encoder, rows)
    study.run()
    assert {row["gdv"] for row in study.table("gdv.csv")} == {""}
    for row in study.table("evidence.csv"):
        assert row["p_value"] == ""
        assert "has only one text" in row["note"]
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert "cannot be tested" in page
    methods = page.split('<details id="paragraph">')[1].split("</p>")[0]
    assert "We analysed 3 texts" in methods
    assert not re.search("permutation|999|ridge|jackknife", methods)


@pytest.mark.slow
def test_an_approximate_mds_says_so_everywhere(tmp_path, encoder):
    rows = [(n, a, f"{text} So said {a}.") for n, text in EXCERPTS.items() for a in "wxyz"]
    study = Study.of_table(tmp_path, encoder, rows, mds={"landmarks": 10})
    study.run()
    for name in ("gdv.csv", "projections.csv"):
        flagged = {(r["layer"], r["space"]) for r in study.table(name) if "approx" in r["note"]}
        assert flagged == {("1", "mds")}
    assert "Approximate: MDS" in (study.results / "report.html").read_text(encoding="utf-8")
    legend = [
        text.get_text() for text in nl.load(study.results).figure("fig5_gdv").legends[0].texts
    ]
    assert ["approximate" in label for label in legend] == ["MDS" in label for label in legend]


@pytest.mark.parametrize(
    ("name", "texts", "originals"), [("config", 1000, 100), ("text-types", 210, 0)]
)
def test_shipped_studies_are_recorded_and_ignore_a_key(tmp_path, encoder, name, texts, originals):
    config = yaml.safe_load((ROOT / f"config/{name}.yaml").read_text(encoding="utf-8"))
    study = Study(tmp_path, config | {"encoders": [str(encoder)]}).pin_encoders()
    study.environment["OPENAI_API_KEY"] = "sk-unused"
    assert "0 requests are needed" in study.run("plan").output
    run = study.make_corpus()
    assert len(study.corpus()) == run.jobs["rewrite"] == texts
    assert sum(row["original"] for row in study.corpus()) == originals
    assert study.replies() == {}
    assert len(run.output.splitlines()) < 50


def test_excerpts_are_credited_and_of_the_stated_length():
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text(encoding="utf-8"))
    for narrative in config["narratives"]:
        assert 80 <= len((ROOT / narrative["file"]).read_text(encoding="utf-8").split()) <= 130
        credit = "^Model-written" if narrative.get("stand_in") else r"\(\d{4}\)$"
        assert re.search(credit, narrative["credit"])


def test_resources_set_for_embed_reach_every_encoder(study):
    study.config |= {"ablations": ["shuffled", "nameless"], "max_length": 9}
    options = ["--set-resources", "embed:runtime=601", "embed:mem_mb=77", "embed_3:runtime=603"]
    output = study.run("--dry-run", *options).output
    asked = dict(re.findall(r"^rule (embed\w*):.*?resources: (.*?)$", output, re.M | re.S))
    assert {rule: re.search(r"runtime=(\d+)", line)[1] for rule, line in asked.items()} == {
        "embed": "601",
        "embed_2": "601",
        "embed_3": "603",
    }
    assert all("mem_mb=77," in line for line in asked.values())
    assert "group job" not in output.lower()  # which would make a sweep's dry run take minutes
