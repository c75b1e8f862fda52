"""Hashes of library code, so that an edit reruns the jobs that use that code and no others."""

import ast
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import TypedDict

from narrative_layers.files import atomic, digest, file_digest, read_json, write_json
from narrative_layers.project import PACKAGE

_ROOT = "narrative_layers"
# A module's name in a string, as in importlib.import_module("narrative_layers.a").
_MODULE_NAME = re.compile(rf"({_ROOT})?(\.\w+)+")
# Nearly everything imports this module, and an edit to it changes only the wording of a failure.
_WITHOUT_EFFECT = f"{_ROOT}.errors"
_MAY_HAVE_DOCSTRING = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_SAVED = Path(".snakemake/narrative-layers/parsed.json")


class Parsed(TypedDict):
    code: str  # a hash that leaves out comments, docstrings and layout
    imports: list[str]  # of our own modules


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


def _parse(module: str, path: Path, source: bytes) -> Parsed:
    try:
        tree = ast.parse(source, path)
    except SyntaxError:  # only the jobs that import this module should fail, and they will say why
        return {"code": digest(source.hex()), "imports": []}
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    # Importing a module also runs its package's __init__.py. The top one only holds the public API.
    imports = {package} - {_ROOT}
    for node in ast.walk(tree):
        imports.update(_imported(node, package))
        if isinstance(node, _MAY_HAVE_DOCSTRING) and ast.get_docstring(node):
            del node.body[0]
    ours = [name for name in imports if _file(name) and name != _WITHOUT_EFFECT]
    return {"code": digest(ast.unparse(tree)), "imports": ours}


@cache
def _modules() -> dict[str, Parsed]:
    """Parsing takes longer than the rest of our planning, so it is saved until a file changes."""
    paths = {
        ".".join([_ROOT, *path.relative_to(PACKAGE).with_suffix("").parts]): path
        for path in PACKAGE.rglob("*.py")
        if path.stem.isidentifier()  # an editor's temporary file is no module
    }
    paths = {module.removesuffix(".__init__"): path for module, path in paths.items()}
    sources = {module: path.read_bytes() for module, path in paths.items()}
    state = digest({module: hashlib.sha256(code).hexdigest() for module, code in sources.items()})
    with suppress(OSError, ValueError, KeyError):
        return dict(read_json(_SAVED)[state])
    modules = {module: _parse(module, path, sources[module]) for module, path in paths.items()}
    with suppress(OSError), atomic(_SAVED) as scratch:
        write_json(scratch, {state: modules})
    return modules


@cache
def _assets(module: str) -> list[str]:
    """A folder named like a module holds its templates and scripts."""
    files = sorted(source.with_suffix("").rglob("*")) if (source := _file(module)) else []
    return [file_digest(file) for file in files if file.is_file()]


@cache
def code_hash(module: str, without: tuple[str, ...] = ()) -> str:
    """The hash of a module such as "jobs.embed", and of all our modules that it imports, other
    than through those in `without`."""
    found, pending = set(), [f"{_ROOT}.{module}"]
    while pending:
        if (name := pending.pop()) not in found and name.removeprefix(f"{_ROOT}.") not in without:
            found.add(name)
            pending += _modules()[name]["imports"]
    return digest([[_modules()[name]["code"], _assets(name)] for name in sorted(found)])[:16]
