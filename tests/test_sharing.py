"""An archive, a deployment, and the files that describe the workflow to others."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import chdir
from pathlib import Path

import jsonschema
import pytest
import yaml

from fault_server import FaultServer, completion, retelling
from narrative_layers import __version__, cli
from narrative_layers.errors import UserError
from narrative_layers.jobs import archive
from study import ROOT, UV, Study, assert_same_table, wait_until

BIN = Path(sys.executable).parent


def test_an_archive_reruns_elsewhere_with_no_request(study, finished, encoder, tmp_path):
    study.config["narratives"][0]["file"] = str(study.folder / "storm.txt")
    study.config["store"] = str(study.folder / "store")
    (study.folder / "model").symlink_to(encoder)
    study.config["encoders"] = ["model"]
    study.pin_encoders().run("archive")
    elsewhere = tmp_path / "unpacked"
    with zipfile.ZipFile(study.results / "archive.zip") as bundle:
        bundle.extractall(elsewhere)
        for name in bundle.namelist():
            assert str(tmp_path.parent).encode() not in bundle.read(name), name
    assert (elsewhere / "published/figures/model/cls/fig5_gdv.pdf").exists()

    (elsewhere / "model").symlink_to(encoder)
    command = [BIN / "narrative-layers", "results/small/gdv.csv", "--cores", "4"]
    subprocess.run(command, cwd=elsewhere, check=True, capture_output=True)
    rerun = Study(elsewhere, {"study": "small"})
    assert rerun.replies() == {}
    assert rerun.corpus() == finished.corpus()
    assert_same_table(rerun.table("gdv.csv"), rerun.table("../../published/gdv.csv"))


@pytest.mark.parametrize("name", ["/home/me/model", "~/model", "../model", "./../me/model"])
@pytest.mark.parametrize("role", ["encoder", "rewriter"])
def test_an_archive_does_not_publish_a_models_path(finished, tmp_path, monkeypatch, role, name):
    monkeypatch.chdir(finished.folder)
    made = json.loads((finished.results / "provenance.json").read_text())
    made["config"]["encoders"] = [name if role == "encoder" else "org/model"]
    made["config"]["rewriter"]["model"] = name if role == "rewriter" else "~org/latest"
    (tmp_path / "provenance.json").write_text(json.dumps(made))
    with pytest.raises(UserError, match=f"would publish the path {name},"):
        archive.run([], tmp_path / "provenance.json", tmp_path / "archive.zip")
    assert not (tmp_path / "archive.zip").exists()


def test_an_archive_does_not_publish_the_path_that_a_server_reports(
    paid, server, finished, encoder
):
    server.then = lambda request: completion(retelling(request), model="/home/me/chat.gguf")
    (paid.folder / "model").symlink_to(encoder)
    paid.config["encoders"] = ["model"]
    paid.pin_encoders().make_corpus()
    # The provenance that this study would have, without embedding it.
    made = json.loads((finished.results / "provenance.json").read_bytes())
    usage = json.loads((paid.results / "work/origins.json").read_bytes())["usage"]
    assert usage["served_models"] == ["/home/me/chat.gguf"]
    made |= {"config": paid.config, "rewriter": usage}
    (paid.results / "provenance.json").write_text(json.dumps(made))
    with chdir(paid.folder):
        archive.run([], paid.results / "provenance.json", paid.results / "archive.zip")
    with zipfile.ZipFile(paid.results / "archive.zip") as bundle:
        content = b"".join(map(bundle.read, bundle.namelist()))
    assert b"chat.gguf" in content
    assert b"/home/me" not in content


@pytest.fixture
def deployed(tmp_path, finished):
    """What snakedeploy writes, with the module of docs/sharing.md for a local git source."""
    source, folder = tmp_path / "narrative-layers", tmp_path / "deployed"
    for name in ("workflow", "config", "profiles"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    git = "git init -qb main && git add . && git -c user.name=t -c user.email=t@t commit -qm t"
    subprocess.run(git, shell=True, cwd=source, check=True)
    # It declares itself unfit for our Python, so it gets an environment of its own.
    snakedeploy = [UV, "tool", "run", "--python", sys.executable, "snakedeploy@0.17.1"]
    deploy = [*snakedeploy, "deploy-workflow", source, folder, "--branch", "main"]
    subprocess.run(deploy, check=True, capture_output=True)
    [module] = re.findall(r"```snakemake\n(.*?)```", (ROOT / "docs/sharing.md").read_text(), re.S)
    study = Study.of_excerpts(folder, *finished.config["encoders"])
    study.snakefile = folder / "workflow/Snakefile"
    study.snakefile.write_text(module)
    shutil.copytree(finished.folder / "store", folder / "store")
    return study


@pytest.mark.slow
def test_a_deployment_from_git_gives_the_same_study(deployed, finished):
    deployed.config = finished.config
    run = deployed.run()
    assert run.jobs == finished.first_run.jobs
    assert run.output.splitlines()[-2:] == finished.first_run.output.splitlines()[-2:]
    for name in ("gdv.csv", "evidence.csv"):
        assert_same_table(deployed.table(name), finished.table(name))


def test_a_bare_renamed_module_keeps_its_requests_in_flight(deployed):
    shutil.rmtree(deployed.folder / "profiles")
    module = deployed.snakefile.read_text().replace(
        "        config\n", '        config\n    pathvars:\n        results="moved",\n'
    )
    deployed.snakefile.write_text(f"{module.strip()} as layers_*\n")
    with FaultServer() as server:
        server.then = server.hang
        deployed.config["repeats"] = 4
        deployed.config["rewriter"]["base_url"] = server.url
        process = deployed.start("moved/corpus.jsonl", cores="1")
        try:
            wait_until(lambda: len(server.requests) >= 8, 40)
        finally:
            server.released.set()
            output = process.communicate()[0]
    assert (process.returncode, len(server.requests)) == (0, 12), output


def test_a_module_that_is_read_twice_keeps_snakemakes_messages(deployed):
    with deployed.snakefile.open("a") as file:
        file.write("use rule plan from narrative_layers as second_plan with:\n    threads: 1\n")
        file.write("onstart:\n    logger.warning('Mind the gap.')\n")
    assert deployed.run("plan").output.count("Mind the gap.") == 1


def test_the_schema_is_the_config_models():
    text = (ROOT / "workflow/schemas/config.schema.json").read_text()
    assert text.strip() == cli.schema(), "run make format"
    for path in (ROOT / "config").glob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_bytes()), json.loads(text))
    with pytest.raises(jsonschema.ValidationError, match="maxiter"):
        jsonschema.validate({"mds": {"maxiter": 3}}, json.loads(text))


def test_help_and_version_are_ours():
    def ask(option):
        return subprocess.check_output([BIN / "narrative-layers", option], text=True)

    assert ask("--version") == f"narrative-layers {__version__}\n"
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == __version__
    targets = re.findall(
        r"^  (\w+) ", ask("--help").split("targets:")[1].split("commands:")[0], re.M
    )
    files = [ROOT / "workflow/Snakefile", *ROOT.glob("workflow/rules/*.smk")]
    rules = "".join(path.read_text() for path in files)
    assert len(targets) >= 5
    assert all(re.search(rf"(rule|as) {target}\b", rules) for target in targets)
