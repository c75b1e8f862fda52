"""What a cluster would be asked for. These are dry runs, which need no SLURM."""

import re

import pytest

from study import ROOT

SLURM = ("--dry-run", "--profile", str(ROOT / "profiles/slurm"))


def test_no_submission_waits_for_itself(study, tmp_path):
    """Snakemake's own search is put back, for a study that has every kind of job."""
    submissions = study.folder / "workflow/narrative_layers/engine/submissions.py"
    code, count = re.subn(r".*skip_cycle_check.*\n", "", submissions.read_text())
    assert count == 1
    # A dry run submits nothing, and so would have no groups.
    submissions.write_text(code.replace("internals.submits_to_cluster(self.workflow)", "True"))
    (study.folder / "works.csv").write_text("narrative,author,text\na,poet,One.\nb,pirate,Two.\n")
    study.config |= {
        "poolings": ["cls", "mean"],
        "ablations": ["shuffled"],
        "reference": "works.csv",
    }
    study.config["evidence"] = {"random_weights": True}
    output = study.run("all", "archive", "--forceall", *SLURM, cores=None).output
    groups = re.findall(r"Group job (\S+)", output)
    assert len(groups) == len(set(groups)) == 2 + 3 * 2  # the encoder, and two controls of it
    assert {"analysis_controls", "analysis_summary"} < set(groups)


@pytest.mark.parametrize(("given", "asked"), [("2", 2), ("True", 1), ("False", 0)])
def test_gpus_are_asked_for_by_number(study, given, asked):
    output = study.run("--forcerun", "embed", *SLURM, "--config", f"gpu={given}", cores=None).output
    assert re.findall(r"resources:.*\bgpu=(\d+)", output) == [str(asked)]
    assert re.search(r"resources:.*\bgpu=.*\bnodes=1\b", output)
