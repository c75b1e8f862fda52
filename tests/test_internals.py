"""These modules use parts of a library that its manual does not promise. When one of these tests
fails, check that module against the new version, and then write the version here."""

from importlib.metadata import version

import pytest

from narrative_layers.project import PACKAGE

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


def test_only_the_engine_imports_snakemake():
    sources = {path: path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
    users = [
        path
        for path, text in sources.items()
        if "from snakemake" in text or "import snakemake" in text
    ]
    assert {path.parent.name for path in users} == {"engine"}
