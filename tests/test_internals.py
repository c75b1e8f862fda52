"""These modules use parts of a library that its manual does not promise. When one of these tests
fails, check that module against the new version, and then write the version here."""

from importlib.metadata import version
from types import SimpleNamespace

import pytest
import snakemake.api  # noqa: F401 - Snakemake's other modules import each other in a circle
import yaml
from snakemake.scheduling.job_scheduler import JobRateLimiter
from snakemake.settings.types import MaxJobsPerTimespan

from narrative_layers.engine.internals import drop_idle_rate_limit
from narrative_layers.project import PACKAGE, PROJECT

CHECKED_AGAINST = [
    ("engine/internals.py", "snakemake", "9.27.2"),
    ("engine/console.py", "snakemake", "9.27.2"),
    ("jobs/figure.py", "fonttools", "4.69.1"),
    ("models/loading.py", "transformers", "5.27.1"),
    ("models/packing.py", "torch", "2.16.0"),
    ("rewrite/local/sampling.py", "transformers", "5.27.1"),
    ("rewrite/local/attention.py", "transformers", "5.27.1"),
]


@pytest.mark.parametrize(("module", "library", "checked"), CHECKED_AGAINST)
def test_the_pin_has_not_moved(module, library, checked):
    assert (PACKAGE / module).exists()
    assert version(library).partition("+")[0] == checked, f"check {module} against this {library}"


def test_the_profiles_rate_limit_is_dropped_and_a_users_own_stays():
    profile = yaml.safe_load((PROJECT / "profiles/default/config.yaml").read_text())
    for limit, stays in {profile["max-jobs-per-timespan"]: False, "100000/1h": True}.items():
        limiter = JobRateLimiter(MaxJobsPerTimespan.parse_choice(limit))
        scheduler = SimpleNamespace(job_rate_limiter=limiter)
        drop_idle_rate_limit(SimpleNamespace(scheduler=scheduler))
        assert scheduler.job_rate_limiter is (limiter if stays else None)


def test_only_the_engine_imports_snakemake():
    sources = {path: path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
    users = [
        path
        for path, text in sources.items()
        if "from snakemake" in text or "import snakemake" in text
    ]
    assert {path.parent.name for path in users} == {"engine"}
