"""Content hashes of library code, so that an edit reruns the jobs that use it and no others."""

import hashlib
import re
from functools import cache

from narrative_layers.project import PACKAGE

_IMPORT = re.compile(r"^\s*from narrative_layers\.([\w.]+) import", re.MULTILINE)


@cache
def _source(module: str) -> str:
    path = PACKAGE / f"{module.replace('.', '/')}.py"
    assets = sorted(path.with_suffix("").glob("*.*"))  # a module's folder of the same name
    return "".join(file.read_text(encoding="utf-8") for file in [path, *assets])


@cache
def code_hash(module: str) -> str:
    """Covers the module and all that it imports as `from narrative_layers.a.b import c`."""
    found, pending = set(), [module]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += _IMPORT.findall(_source(name))
    return hashlib.sha256("".join(map(_source, sorted(found))).encode()).hexdigest()[:16]
