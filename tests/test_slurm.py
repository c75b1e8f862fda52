"""Against a real SLURM; `.ci/with-slurm` sets one up on loopback."""

import re
import shutil
import subprocess

import pytest

from study import assert_same_table


def slurm_is_up():
    command = ["scontrol", "ping"]
    return shutil.which("scontrol") and "is UP" in subprocess.getoutput(" ".join(command))


pytestmark = pytest.mark.skipif(not slurm_is_up(), reason="no running SLURM: see .ci/with-slurm")
PROFILE = ["--profile", "profiles/slurm", "--slurm-status-command", "squeue", "--retries", "0"]
QUICK = ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"]


def submissions(study):
    """The scheduler's own record of this study's jobs, by the rule in their comment."""
    records = subprocess.check_output(["scontrol", "show", "job", "--oneliner"], text=True)
    own = [line for line in records.splitlines() if f"WorkDir={study.folder} " in line]
    assert all("JobState=COMPLETED" in line for line in own)
    return [(re.search(r"Comment=rule_([a-z]+)", line)[1], line) for line in own]


def test_a_submitted_study_equals_the_local_one(finished, tmp_path):
    study = finished.copy_to(tmp_path / "study", without=("results", ".snakemake", "embeddings"))
    study.run(*PROFILE, *QUICK, cores=None)
    assert_same_table(study.table("gdv.csv"), finished.table("gdv.csv"), 1e-6)
    assert (study.results / "report.html").exists()
    jobs = submissions(study)
    assert [
        (rule, "gpu" in line.replace(str(study.folder), "")) for rule, line in sorted(jobs)
    ] == [
        ("analysis", False),
        ("embed", True),
    ]
    assert "Nothing to be done" in study.run().output


@pytest.mark.slow
def test_without_gpus_and_with_the_local_rewriter(study):
    study.config["gpu"] = False
    study.config["rewriter"]["base_url"] = None
    [target] = study.results.glob("embeddings/*/embedding.json")
    target = str(target.relative_to(study.folder))
    study.run(target, *PROFILE, *QUICK, cores=None)
    jobs = submissions(study)
    assert sorted(rule for rule, _ in jobs) == ["embed", "generate"]
    assert not any("gres" in line for _, line in jobs)
    assert not (study.results / "logs/server.log").exists()
    assert "Nothing to be done" in study.run(target, *PROFILE, cores=None).output
