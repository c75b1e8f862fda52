"""The typed config. config/README.md is its reference."""

import difflib
import json
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, model_validator

from narrative_layers.corpus.labels import label_name
from narrative_layers.corpus.patterns import check_pattern
from narrative_layers.corpus.settings import Passages, Table
from narrative_layers.evidence.settings import Evidence
from narrative_layers.figures.settings import Style
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.keys import Names, is_vector_file, names_in
from narrative_layers.limits import MAX_CELLS, MAX_GROUPS, MAX_TEXTS
from narrative_layers.project import locate
from narrative_layers.section import Count, Distinct, Nullable, Section, Text


def _path_safe(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise ValueError(
            f"{name!r} becomes a folder name: use up to 100 of A-Z, a-z, 0-9, '.', '_' and '-', "
            "starting with a letter or digit"
        )
    return name


def _existing(name: str) -> str:
    if not locate(name).is_file():
        raise ValueError(f"there is no file {name!r}; give its path from the folder you run in")
    return name


def _existing_source(name: str) -> str:
    return name if name and locate(name).is_dir() else _existing(name)


def _server_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("give a URL such as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query:
        raise ValueError("keep credentials out of the URL, which is logged; use api_key_env")
    return url.rstrip("/")


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("give the NAME of an environment variable, in capitals, never the key")
    return name


def _request_fields(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if "messages" in fields:
        raise ValueError("set the messages with rewriter.prompt and rewriter.system_prompt")
    if fields.get("stream"):
        raise ValueError("a streamed reply cannot be read; remove stream")
    if re.search(r'(?i)"[\w-]*(api[-_]?key|authorization)":', json.dumps(fields)):
        raise ValueError("keep the key out of the parameters, which are stored; use api_key_env")
    return fields


def _ascending(bounds: list[float]) -> list[float]:
    if len(bounds) != 2 or not 0 <= bounds[0] < bounds[1]:
        raise ValueError("give the least and the greatest ratio, as in [0.33, 3.5]")
    return bounds


def _further_label(name: str) -> str:
    if label_name(name) in FACTORS:
        raise ValueError(f"{name} is a factor already; name a further label, such as genre")
    return label_name(name)


def _inherited(rewriter: dict[str, Any], entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Fill in each entry of `rewriters` from `rewriter`. An entry for another server does not
    inherit the key or the server's name, and one for another model does not inherit the prices."""
    merged = [rewriter | entry for entry in entries]
    for setting, tied in (("base_url", ("api_key_env", "server_name")), ("model", ("prices",))):
        values = [str(each.get(setting)).rstrip("/") for each in merged]
        owners = {str(rewriter[setting]).rstrip("/")} if rewriter.get(setting) else set(values)
        for each, entry, value in zip(merged, entries, values, strict=True):
            for key in tied:
                if key not in entry and owners != {value}:
                    each.pop(key, None)
    return merged


Name = Annotated[str, AfterValidator(_path_safe)]
File = Annotated[str, AfterValidator(_existing)]
Source = Annotated[str, AfterValidator(_existing_source)]  # a table, or a folder of books
Label = Annotated[Annotated[Text, AfterValidator(_further_label)] | None, Nullable]
Pooling = Literal["cls", "mean", "last"]


class Narrative(Section):
    name: Name
    file: File
    author: Name | None = None
    title: Text | None = None
    credit: Text | None = None
    stand_in: bool = False


class Author(Section):
    name: Name
    style: Text
    label: Text | None = None


class Prices(Section):
    input: Annotated[float, Field(ge=0)]
    output: Annotated[float, Field(ge=0)]


class Rewriter(Section):
    model: Text = "HuggingFaceTB/SmolLM3-3B"
    base_url: Annotated[Annotated[str, AfterValidator(_server_url)] | None, Nullable] = None
    server_name: Annotated[Text | None, Nullable] = None
    api_key_env: Annotated[Annotated[str, AfterValidator(_variable_name)] | None, Nullable] = None
    system_prompt: Annotated[File | None, Nullable] = "resources/prompts/system.txt"
    prompt: File = "resources/prompts/author.txt"
    voices: Annotated[File | None, Nullable] = "resources/prompts/voices.yaml"
    temperature: Annotated[Annotated[float, Field(ge=0, le=2)] | None, Nullable] = None
    top_p: Annotated[Annotated[float, Field(gt=0, le=1)] | None, Nullable] = None
    max_tokens: Annotated[Count | None, Nullable] = None
    parameters: Annotated[dict[str, JsonValue], AfterValidator(_request_fields)] = {}
    seed: int = 0
    min_overlap: Annotated[float, Field(ge=0, lt=1)] = 0.09
    length_range: Annotated[list[float], AfterValidator(_ascending)] = [0.33, 3.5]
    attempts: Count = 5
    concurrency: Annotated[Annotated[int, Field(ge=1, le=512)] | None, Nullable] = None
    retries: Annotated[int, Field(ge=0)] = 12
    timeout: Annotated[float, Field(gt=0)] = 300
    prices: Annotated[Prices | None, Nullable] = None


class NamedRewriter(Rewriter):
    name: Name


class Mds(Section):
    max_iter: Count = 300
    landmarks: Annotated[int, Field(ge=10)] = 3000


class Config(Section):
    study: Name = "paper"
    corpus: Annotated[Source | None, Nullable] = None
    files: Annotated[Annotated[Text, AfterValidator(check_pattern)] | None, Nullable] = None
    metadata: Annotated[File | None, Nullable] = None
    by: Label = None
    within: Label = None
    table: Table = Table()
    reference: Annotated[Source | None, Nullable] = None
    passages: Annotated[Passages | None, Nullable] = None
    narratives: Annotated[list[Narrative], Distinct] = []
    authors: Annotated[list[Author], Distinct] = []
    repeats: Count = 10
    exclude: list[Text] = []
    style_factor: Text = "author"
    rewriter: Rewriter = Rewriter()
    rewriters: Annotated[list[NamedRewriter], Field(max_length=MAX_GROUPS), Distinct] = []
    encoders: Annotated[list[Text], Field(min_length=1), Distinct] = [
        "google-bert/bert-base-uncased"
    ]
    prefix: dict[str, str] = {}
    poolings: Annotated[list[Pooling], Field(min_length=1), Distinct] = ["cls"]
    ablations: Annotated[
        list[Literal["shuffled", "unpunctuated", "nameless", "function_words"]], Distinct
    ] = []
    precision: Literal["float32", "bfloat16"] = "float32"
    max_length: Annotated[Annotated[int, Field(ge=8)] | None, Nullable] = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    mds: Mds = Mds()
    evidence: Evidence = Evidence()
    figures: Style = Style()
    store: Text = "store"
    gpu: bool | Annotated[int, Field(ge=0, le=64)] = True

    @model_validator(mode="before")
    @classmethod
    def _table_replaces_excerpts(cls, raw: dict[str, Any]) -> dict[str, Any]:
        if raw.get("corpus") in (None, "null", "None", "~"):
            return raw
        return raw | {"narratives": [], "authors": [], "rewriters": []}

    @model_validator(mode="before")
    @classmethod
    def _rewriters_change_the_rewriter(cls, raw: dict[str, Any]) -> dict[str, Any]:
        base, entries = raw.get("rewriter", {}), raw.get("rewriters")
        if not (isinstance(entries, list) and all(isinstance(x, dict) for x in [base, *entries])):
            return raw  # the fields' own checks say what is wrong
        return raw | {"rewriters": _inherited(base, entries)}

    @model_validator(mode="after")
    def _has_its_labels(self) -> Self:
        if self.by and self.by == self.within:
            raise ValueError("within: each value of `by` is analysed apart already; remove it")
        if not self.corpus and (
            self.within or (self.by and (self.by != "rewriter" or not self.rewriters[1:]))
        ):
            raise ValueError(
                f"{'within' if self.within else 'by'}: rewrites have no such label. Set corpus to "
                "texts that have it, or compare two or more `rewriters`"
            )
        return self

    @model_validator(mode="after")
    def _sized(self) -> Self:
        if self.corpus:
            return self
        cells = len(self.narratives) * len(self.authors)
        texts = cells * self.repeats * len(self.each_rewriter)
        if texts < 2:
            raise ValueError("narratives x authors x repeats must give two texts or more")
        if cells > MAX_CELLS or texts > MAX_TEXTS:
            raise ValueError(
                f"narratives x authors x repeats gives {texts:,} texts in {cells:,} "
                f"cells; the limits are {MAX_TEXTS:,} and {MAX_CELLS:,}"
            )
        return self

    @model_validator(mode="after")
    def _excludes_what_exists(self) -> Self:
        if self.corpus and self.exclude:
            raise ValueError("exclude: it applies to rewrites; with a corpus, delete the rows")
        choices = {
            "narrative": [narrative.name for narrative in self.narratives],
            "author": [author.name for author in self.authors],
            "repeat": [str(repeat) for repeat in range(1, self.repeats + 1)],
        }
        for entry in self.exclude:
            place, at, rewriter = entry.partition("@")
            if at and rewriter not in [each.name for each in self.rewriters]:
                raise ValueError(f"exclude: {entry!r} names none of the rewriters; correct it")
            if place.count("/") not in (1, 2):
                raise ValueError(
                    f"exclude: write {entry!r} as narrative/author or narrative/author/repeat"
                )
            for (kind, names), name in zip(choices.items(), place.split("/"), strict=False):
                if name not in names:
                    close = difflib.get_close_matches(name, names, n=1) if kind != "repeat" else []
                    advice = f"did you mean {close[0]!r}?" if close else "correct or remove it"
                    raise ValueError(f"exclude: {entry!r} names no {kind} of this study; {advice}")
        return self

    @model_validator(mode="after")
    def _describes_a_folder(self) -> Self:
        if (self.files or self.metadata) and not self._described_folder():
            key = "files" if self.files else "metadata"
            raise ValueError(f"{key}: it describes a folder, so set corpus or reference to one")
        return self

    @model_validator(mode="after")
    def _suits_its_encoders(self) -> Self:
        files = list(filter(is_vector_file, self.encoders))
        if files and self.reference:
            raise ValueError(f"reference: {files[0]} has no vectors for it; use another study")
        if given := [name for name in self.prefix if name in files]:
            raise ValueError(f"prefix: {given[0]} holds finished vectors; remove its prefix")
        if unknown := [name for name in self.prefix if name not in self.encoders]:
            raise ValueError(f"prefix: {unknown[0]!r} is not among the encoders; spell them alike")
        return self

    @property
    def each_rewriter(self) -> dict[str, Rewriter]:
        """By name, which is empty in a study without `rewriters`."""
        return {each.name: each for each in self.rewriters} or {"": self.rewriter}

    def _described_folder(self) -> str | None:
        """`files` and `metadata` describe the corpus if that is a folder, or else the reference."""
        sources = filter(None, (self.corpus, self.reference))
        return next((source for source in sources if locate(source).is_dir()), None)

    def input_files(self) -> list[str]:
        others = list(filter(None, (self.reference, self.metadata)))
        if self.corpus:
            return [self.corpus, *others]
        rewriters = self.each_rewriter.values()
        prompts = [name for r in rewriters for name in (r.system_prompt, r.prompt, r.voices)]
        return [
            *(narrative.file for narrative in self.narratives),
            *filter(None, prompts),
            *others,
        ]

    def reading(self, source: str) -> dict[str, Any]:
        """The settings of the job that reads this table or folder."""
        # A folder is always cut into passages, and a table only when the config says how.
        passages = self.passages or (Passages() if locate(source).is_dir() else None)
        is_described = source == self._described_folder()
        return {
            "source": str(locate(source)),
            "by": self.by if source == self.corpus else None,
            "within": self.within if source == self.corpus else None,
            "table": self.table.model_dump(),
            "passages": passages.model_dump() if passages else None,
            "files": self.files if is_described else None,
            "metadata": str(locate(self.metadata)) if is_described and self.metadata else None,
        }

    def names(self) -> Names:
        return names_in(self.model_dump())
