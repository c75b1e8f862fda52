import subprocess
import sys

import pytest

from study import ROOT, UV, Run


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """`narrative-layers` from a wheel, on this environment's dependencies."""
    target = tmp_path_factory.mktemp("site")
    install = [UV, "pip", "install", "--python", sys.executable, "--no-deps", "--target", target]
    subprocess.run([*install, ROOT], check=True)

    def run(folder, *arguments):
        call = ["env", f"PYTHONPATH={target}", target / "bin/narrative-layers", *arguments]
        done = subprocess.run(call, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return Run(0, done.stdout + done.stderr)

    return run


@pytest.mark.slow
def test_a_study_from_an_empty_folder(command, tmp_path, encoder):
    run = command(tmp_path, "--cores", "4", "--config", "repeats=1", f"encoders=[{encoder}]")
    assert run.jobs["rewrite"] == 100
    page = (tmp_path / "results/paper/report.html").read_text(encoding="utf-8")
    methods = page.split("<h2>Methods</h2>")[1].split("<summary>Provenance")[0]
    for words in ("999 permutations", "penalty 100", "2- to 4-grams", "voice note", "Gothic dread"):
        assert words in methods
    assert not (tmp_path / "store/replies").exists()


def test_init_copies_editable_files_and_overwrites_none(command, tmp_path):
    command(tmp_path, "init")
    excerpt = tmp_path / "resources/excerpts/jane-eyre.txt"
    assert excerpt.read_text().startswith("There was no possibility")
    excerpt.write_text("My own opening.")
    command(tmp_path, "init")
    assert excerpt.read_text() == "My own opening."
    assert "90 requests are needed" in command(tmp_path, "plan", "--cores", "1").output
