"""Against a real SLURM; `.ci/with-slurm` sets one up on loopback."""

import re
import shutil
import subprocess

import pytest

from conftest import first_blocks_of_minilm
from study import assert_same_table


def slurm_is_up():
    command = ["scontrol", "ping"]
    return shutil.which("scontrol") and "is UP" in subprocess.getoutput(" ".join(command))


pytestmark = pytest.mark.skipif(not slurm_is_up(), reason="no running SLURM: see .ci/with-slurm")
PROFILE = ["--profile", "profiles/slurm", "--slurm-status-command", "squeue", "--retries", "0"]
QUICK = ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"]


def submissions(study, failures=0):
    """The scheduler's own record of this study's jobs, by the rule in their comment."""
    records = subprocess.check_output(["scontrol", "show", "job", "--oneliner"], text=True)
    own = [line for line in records.splitlines() if f"WorkDir={study.folder} " in line]
    assert sum("JobState=COMPLETED" not in line for line in own) == failures
    return [(re.search(r"Comment=rule_([a-z]+)", line)[1], line) for line in own]


def minutes_asked(line):
    hours, minutes = re.search(r"TimeLimit=(\d+):(\d+)", line).groups()
    return 60 * int(hours) + int(minutes)


def test_a_submitted_study_equals_the_local_one(finished, tmp_path):
    study = finished.copy_to(tmp_path / "study", without=("results", ".snakemake", "embeddings"))
    profile = study.folder / "profiles/slurm/config.yaml"
    two_partitions = profile.read_text().replace(
        """# slurm_partition: "'gpu'""", """slurm_partition: "'gpu'"""
    )
    profile.write_text(two_partitions.replace("'compute'", "'test'"))
    run = study.run(*PROFILE, *QUICK, "--set-resources", "embed:mem_mb=2345", cores=None)
    assert run.output.endswith("Report: results/small/report.html\n")
    assert_same_table(study.table("gdv.csv"), finished.table("gdv.csv"), 1e-6)
    assert (study.results / "report.html").exists()
    jobs = submissions(study)
    assert [
        (rule, "gpu" in line.replace(str(study.folder), "")) for rule, line in sorted(jobs)
    ] == [
        *[("analysis", False)] * 3,
        ("embed", True),
    ]
    [embedding] = (line for rule, line in jobs if rule == "embed")
    assert {"Partition=gpu", "MinMemoryNode=2345M"} < set(embedding.split())
    assert {minutes_asked(line) for _, line in jobs} == {10}
    assert "Nothing to be done" in study.run().output


@pytest.mark.slow
def test_one_encoders_failure_costs_its_own_analysis_alone(study, tmp_path):
    names = [first_blocks_of_minilm(study.folder / n, 1).name for n in ("one", "two", "three")]
    study.config["encoders"] = names
    job = study.folder / "workflow/narrative_layers/jobs/gdv.py"
    fault = """    if key["encoder"] == "two" and key["layer"] == 1 and Path("fail").exists():
        raise MemoryError("made to fail")
    texts = read_corpus"""
    job.write_text(job.read_text().replace("    texts = read_corpus", fault))
    (study.folder / "fail").touch()
    # The vectors do not exist when the run is planned, and must count all the same.
    sizing = study.folder / "workflow/narrative_layers/engine/sizing.py"
    sizing.write_text(
        sizing.read_text().replace("10 * _layer_mb(input)", "4321 * (_layer_mb(input) > 0)")
    )
    output = study.run(*PROFILE, *QUICK, cores=None, fails=True).output
    told = output.partition("Submission analysis_two_cls failed")[2].splitlines()
    assert told[1].startswith("Rule gdv failed: see results/small/logs/gdv/two/cls/layer_01.log")
    assert told[2] == "MemoryError: made to fail"
    assert output.count("failed") <= 5
    views = [line for _, line in submissions(study, failures=1) if "_cls_" in line]
    assert [int(re.search(r"MinMemoryNode=(\d+)M", line)[1]) > 5000 for line in views] == [True] * 3
    measured = study.results.glob("work/evidence/*/cls/layer_01.json")
    assert {path.parts[-3] for path in measured} & set(names) == {"one", "three"}

    (study.folder / "fail").unlink()
    before = len(submissions(study, failures=1))
    again = study.run(*PROFILE, *QUICK, "--set-resources", "evidence:seconds=600", cores=None)
    assert (again.jobs["evidence"], "embed" in again.jobs) == (2, False)
    later = [line for _, line in submissions(study, failures=1)[before:]]
    assert sorted(minutes_asked(line) > 10 for line in later) == [False, True]
    assert {row["encoder"] for row in study.table("gdv.csv")} == set(names)


@pytest.mark.slow
def test_a_refused_submission_is_not_blamed_on_its_jobs(study):
    wrong = ["--set-resources", "report:slurm_partition=nowhere", "--forcerun", "report"]
    output = study.run(*PROFILE, *QUICK, *wrong, cores=None, fails=True).output
    assert "Submission analysis_summary failed to start" in output


@pytest.mark.slow
@pytest.mark.parametrize("gpu", [False, True])
def test_the_local_rewriter_is_submitted(study, gpu, chat_server):
    study.config["gpu"] = gpu
    study.config["rewriter"]["base_url"] = None
    if gpu:  # two local rewriters share one job, and a server's replies need none
        served = {"name": "served", "base_url": chat_server}
        study.config["rewriters"] = [{"name": "local"}, served, {"name": "other", "seed": 1}]
    [target] = study.results.glob("embeddings/*/embedding.json")
    target = str(target.relative_to(study.folder))
    study.run(target, *PROFILE, *QUICK, cores=None)
    jobs = submissions(study)
    assert sorted(rule for rule, _ in jobs) == ["embed", "generate"]
    assert all(("gres" in line) == gpu for _, line in jobs)
    assert not (study.results / "logs/server.log").exists()
    assert "Nothing to be done" in study.run(target, *PROFILE, cores=None).output
