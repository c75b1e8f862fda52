import shutil
import subprocess
import sys

import pytest

from narrative_layers.project import PACKAGE

IMPORTS = {
    "relative": "from .{name} import f",
    "sibling": "from . import {name}",
    "parent": "from ..extra.{name} import f",
    "from_package": "from narrative_layers.extra import {name}",
    "dotted": "import narrative_layers.extra.{name}",
    "renamed": "import os, narrative_layers.extra.{name} as other",
    "in_function": "def g():\n    from narrative_layers.extra.{name} import (\n        f,\n    )",
    "by_name": "import_module('narrative_layers.extra.{name}')",
}


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "narrative_layers")


def hashes(package, modules):
    script = "import sys; from narrative_layers.engine.code_hash import code_hash as h\n"
    command = [sys.executable, "-c", f"{script}print(*map(h, sys.argv[1:]))", *modules]
    found = subprocess.check_output(command, cwd=package.parent, text=True).split()
    return dict(zip(modules, found, strict=True))


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_every_form_of_import_is_followed(package):
    (package / "extra").mkdir()
    (package / "extra/__init__.py").touch()
    helpers = [package / f"extra/{form}_helper.py" for form in IMPORTS] + [package / "helper.py"]
    for form, line in IMPORTS.items():
        (package / f"extra/{form}.py").write_text(line.format(name=f"{form}_helper"))
    (package / "extra/top.py").write_text("from narrative_layers import helper")
    (package / "extra/alone.py").write_text("import os")
    modules = [f"extra.{form}" for form in [*IMPORTS, "top", "alone"]]
    for path in helpers:
        path.write_text("f = 1\n")
    before = hashes(package, modules)
    for path in helpers:
        path.write_text("f = 2\n")
    after = hashes(package, modules)
    assert [module for module in modules if before[module] == after[module]] == ["extra.alone"]


def test_wording_and_unrelated_declarations_do_not_embed_again(package):
    modules = ["jobs.embed", "embed.model", "jobs.evidence", "jobs.project", "jobs.figure"]
    before = hashes(package, modules)
    model = package / "embed/model.py"
    model.write_text(model.read_text().replace('"""One forward', '"""A single forward', 1))
    append(model, "\n\n# A comment.\n")
    for name in ("errors.py", "catalogue.py", "__init__.py"):
        append(package / name, "EDITED = 1\n")
    (package / "unfinished.py").write_text("def nothing_imports_this(")
    assert hashes(package, modules) == before
    assert len(list(package.parent.glob(".snakemake/**/parsed*"))) == 1
