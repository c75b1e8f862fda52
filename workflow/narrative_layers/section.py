"""The base of every part of the config.

A job reruns when any module that it imports changes. So the corpus, the evidence and the figures
each declare their section in their own settings.py, and need not import config.py.
"""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


def check_unique(values: Iterable[str]) -> None:
    seen = set()
    for value in values:
        # Folders that differ only in case are one folder on macOS.
        if value.casefold() in seen:
            raise ValueError(f"{value!r} appears twice; rename or remove one")
        seen.add(value.casefold())


def _distinct(items: list[Any]) -> list[Any]:
    check_unique(getattr(item, "name", item) for item in items)
    return items


# `--config key=null` arrives as a string.
Nullable = BeforeValidator(lambda value: None if value in ("null", "None", "~") else value)
Distinct = AfterValidator(_distinct)
Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )
