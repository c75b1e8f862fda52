"""Checks a config, and says how to mend each setting that is wrong."""

import difflib
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import ValidationError

from narrative_layers.config import Config
from narrative_layers.errors import UserError
from narrative_layers.section import Section


def section_in(annotation: Any) -> type[Section] | None:
    """The section that a field holds, alone, optionally or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


def _advice_on_unknown(location: tuple[int | str, ...]) -> str:
    section: type[Section] = Config
    for part in location[:-1]:
        if isinstance(part, str):
            section = section_in(section.model_fields[part].annotation) or section
    if close := difflib.get_close_matches(str(location[-1]), section.model_fields, n=1):
        return f"unknown setting; did you mean {close[0]!r}?"
    return f"unknown setting; choose from {', '.join(section.model_fields)}"


def validate(raw: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(dict(raw))
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in problem["loc"])
            advice = {
                "missing": "this setting is required; add it",
                "list_type": "write a list, as in [first, second]",
                "dict_type": "write a mapping, as in {key: value}",
                "model_type": "write a mapping, as in {key: value}",
            }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
            if problem["type"] == "extra_forbidden":
                advice = _advice_on_unknown(problem["loc"])
            lines.append(f"  {key[1:]}: {advice}" if key else f"  {advice}")
        raise UserError("The config needs fixing:\n" + "\n".join(lines)) from None
