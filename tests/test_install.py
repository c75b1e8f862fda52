"""Each documented way of installing."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from study import ROOT, UV, Run, assert_same_table

VERSION = (ROOT / ".python-version").read_text().strip()


def pins(name):
    return (ROOT / "envs" / name).read_text().splitlines()[1:]


def test_the_pins_are_whole_and_agree_with_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pinned = dict(re.match(r"(\S+)==(\S+)", pin).groups() for pin in pins("requirements.txt"))
    for wanted in map(Requirement, project["dependencies"]):
        assert pinned[wanted.name] in wanted.specifier, "run make pins"
        assert "==" not in str(wanted.specifier)
    assert project["requires-python"].startswith(f">={VERSION},")
    conda = yaml.safe_load((ROOT / "envs/conda.yaml").read_text())["dependencies"]
    assert conda == [f"python={VERSION}", "pip", {"pip": pins("requirements.txt")}]
    assert not [path for path in ROOT.glob("envs/*.*") if "://" in path.read_text()]


@pytest.fixture
def clone(tmp_path):
    """The files that git tracks, as they are now, in a repository of their own."""
    folder = tmp_path / "a clone"
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = "git init -qb main && git add . && git -c user.name=t -c user.email=t@t commit -qm t"
    subprocess.run(git, shell=True, cwd=folder, check=True)
    return folder


def test_make_replaces_an_old_venv_and_misses_a_compiler_before_torch(clone):
    (clone / ".venv/bin").mkdir(parents=True)
    (clone / ".venv/bin/python").write_text("#!/bin/sh\necho 3.11\n")
    (clone / ".venv/bin/python").chmod(0o755)
    for name in ("pyvenv.cfg", "requirements.installed"):
        (clone / ".venv" / name).touch()
    path = os.pathsep.join([str(Path(UV).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "CC": "no-such-compiler", "UV_NO_CACHE": "1"}
    done = subprocess.run(["make"], cwd=clone, env=environment, capture_output=True, text=True)
    assert done.returncode != 0
    assert "a C compiler" in done.stdout
    assert subprocess.check_output([clone / ".venv/bin/python", "-V"], text=True).startswith(
        f"Python {VERSION}."
    )
    assert not list(clone.glob(".venv/lib/*/site-packages/torch*"))


def run_in(folder, *command, **variables):
    folder.mkdir(exist_ok=True)
    environment = os.environ | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Run(0, done.stdout + done.stderr, folder)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_runs_a_study_in_an_empty_folder(source, clone, tmp_path, encoder):
    package = f"git+{clone.as_uri()}"
    if source == "wheel":
        run_in(clone, UV, "build", "--wheel")
        [package] = clone.glob("dist/*.whl")
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    # With the pins, so that a library's new release does not decide this test.
    pinned = ["--constraints", ROOT / "envs/requirements.txt"]
    install = [UV, "tool", "install", "--python", VERSION, "--compile-bytecode"]
    run_in(tmp_path, *install, *pinned, package, **places)
    shutil.rmtree(clone)

    folder, settings = tmp_path / "study", ["--config", "repeats=1", f"encoders=[{encoder}]"]
    run = run_in(folder, tmp_path / "bin/narrative-layers", "--cores", "4", *settings)
    assert run.jobs["rewrite"] == 100
    page = (folder / "results/paper/report.html").read_text(encoding="utf-8")
    methods = page.split('<details id="paragraph">')[1].split("<summary>Provenance")[0]
    for words in ("999 permutations", "penalty 100", "2- to 4-grams", "voice note", "Gothic dread"):
        assert words in methods
    assert not (folder / "store/replies").exists()


def test_init_copies_editable_files_and_overwrites_none(tmp_path):
    site, folder = tmp_path / "site", tmp_path / "study"
    install = [UV, "pip", "install", "--python", sys.executable, "--no-deps", "--target", site]
    run_in(tmp_path, *install, ROOT)

    def command(*arguments):
        return run_in(folder, site / "bin/narrative-layers", *arguments, PYTHONPATH=str(site))

    command("init")
    excerpt = folder / "resources/excerpts/jane-eyre.txt"
    assert excerpt.read_text().startswith("There was no possibility")
    excerpt.write_text("My own opening.")
    command("init")
    assert excerpt.read_text() == "My own opening."
    assert "90 requests are needed" in command("plan", "--cores", "1").output


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")
def test_jobs_in_a_conda_environment_give_the_same_study(finished, tmp_path):
    study = finished.copy_to(tmp_path / "study", without=("results", ".snakemake", "embeddings"))
    with (study.folder / "workflow/narrative_layers/jobs/gdv_table.py").open("a") as job:
        job.write("import sys\nprint(sys.prefix)\n")
    output = study.run("--sdm", "conda", timeout=1800).output
    assert str(study.folder / ".snakemake/conda") in output
    for name in ("gdv.csv", "evidence.csv"):
        assert_same_table(study.table(name), finished.table(name))
    shutil.rmtree(study.folder / ".snakemake/conda")  # it takes gigabytes
