"""Hashes of library code, so that an edit reruns the jobs that use that code and no others."""

import ast
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from narrative_layers.files import file_digest
from narrative_layers.project import PACKAGE

_ROOT = "narrative_layers"
# A module's name in a string, as in importlib.import_module("narrative_layers.a").
_MODULE_NAME = re.compile(rf"({_ROOT})?(\.\w+)+")
# Nearly everything imports this module, and an edit to it changes only the wording of a failure.
_WITHOUT_EFFECT = f"{_ROOT}.errors"


def _file(module: str) -> Path | None:
    """The source of one of our modules or packages; None for any other name."""
    root, *parts = module.split(".")
    if root != _ROOT:
        return None
    stem = PACKAGE.joinpath(*parts)
    candidates = [stem / "__init__.py", *([stem.with_suffix(".py")] if parts else [])]
    return next((path for path in candidates if path.is_file()), None)


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        source = resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            # `from a import b` names either the module a.b, or something defined in a.
            yield f"{source}.{alias.name}" if _file(f"{source}.{alias.name}") else source
    elif isinstance(node, ast.Constant) and _MODULE_NAME.fullmatch(name := str(node.value)):
        yield resolve_name(name, package)


@cache
def _read(module: str) -> tuple[str, set[str]]:
    """A module's code without comments, docstrings and layout, and our modules that it imports."""
    path = _file(module)
    assert path, f"there is no module {module}"
    tree = ast.parse(path.read_bytes(), path)
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    # Importing a module also runs its package's __init__.py. The top one only holds the public API.
    imports = {package} - {_ROOT}
    for node in ast.walk(tree):
        imports.update(_imported(node, package))
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    # A folder named like the module holds its templates and scripts.
    assets = sorted(file for file in path.with_suffix("").rglob("*") if file.is_file())
    code = ast.unparse(tree) + "".join(map(file_digest, assets))
    return code, {name for name in imports if _file(name) and name != _WITHOUT_EFFECT}


@cache
def code_hash(module: str, without: tuple[str, ...] = ()) -> str:
    """The hash of a module such as "jobs.embed", and of all our modules that it imports, other
    than through those in `without`."""
    found, pending = set(), [f"{_ROOT}.{module}"]
    while pending:
        if (name := pending.pop()) not in found and name.removeprefix(f"{_ROOT}.") not in without:
            found.add(name)
            pending += _read(name)[1]
    code = "\n".join(_read(name)[0] for name in sorted(found))
    return hashlib.sha256(code.encode()).hexdigest()[:16]
