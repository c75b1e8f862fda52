"""What to ask for each (narrative, author, repeat)."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from string import Template
from typing import Any

import yaml
from pydantic import JsonValue

from narrative_layers.config import Config, Rewriter
from narrative_layers.corpus.overlap import words
from narrative_layers.errors import UserError
from narrative_layers.files import digest, read_text, tidy
from narrative_layers.formats.corpus import with_group
from narrative_layers.limits import MAX_TEXT_CHARACTERS
from narrative_layers.project import locate

Cell = tuple[str, str]
Request = dict[str, Any]

LIMIT_FIELDS = ("max_completion_tokens", "max_tokens")


@dataclass(frozen=True)
class Task:
    narrative: str
    author: str
    repeat: int
    excerpt: str
    style: str
    voice: str
    # The request without its seed, then the other forms under which a reply may have been stored.
    # A narrative's own author has none.
    forms: tuple[Request, ...]
    rewriter: Rewriter
    group: str  # the rewriter's name, where a study has several

    def __str__(self) -> str:
        return with_group(f"{self.narrative}/{self.author}/{self.repeat}", self.group)

    @property
    def cell(self) -> Cell:
        return self.narrative, with_group(self.author, self.group)

    @property
    def original(self) -> bool:
        return not self.forms

    @property
    def max_tokens(self) -> int:
        # Bytes predict tokens far better than characters do, outside the Latin script.
        return self.rewriter.max_tokens or max(400, len(self.excerpt.encode()) * 2 // 3)

    def requests(self, attempt: int) -> list[Request]:
        names = [self.rewriter.seed, self.narrative, self.author, self.repeat, attempt]
        seed = int(digest(names), 16) % 2**31
        return [form | {"seed": seed} for form in self.forms]

    def request(self, attempt: int) -> Request:
        """What a reply answers, and is stored under. It leaves out all that does not shape a
        finished passage, such as the token limit, so that changing those buys nothing again."""
        return self.requests(attempt)[0]

    @cached_property
    def fingerprint(self) -> str:
        """All that decides which stored reply gives the text."""
        if self.original:
            return digest(self.excerpt)
        checks = [self.style, self.voice, self.rewriter.min_overlap, self.rewriter.length_range]
        return digest([self.request(0), self.max_tokens, checks])


def plan_tasks(config: Config) -> dict[str, Task]:
    """The study's tasks by name, in corpus order; none for a study of the user's own texts."""
    if config.corpus:
        return {}
    tasks, asked, excluded = {}, dict[str, str](), set(config.exclude)
    for name, rewriter in config.each_rewriter.items():
        own = list(_tasks_of(config, rewriter, name if config.rewriters[1:] else ""))
        requests = digest([task.request(0) for task in own if not task.original])
        if (twin := asked.setdefault(requests, name)) != name:
            raise UserError(
                f"rewriters: {twin} and {name} send the same requests, and would get the same "
                "texts. Change the model, prompt, sampling or seed of one."
            )
        for task in own:
            cell = f"{task.narrative}/{task.author}"
            places = (cell, f"{cell}/{task.repeat}")
            if excluded.isdisjoint([*places, *(with_group(place, name) for place in places)]):
                tasks[str(task)] = task
    if len(tasks) < 2:
        raise UserError("exclude leaves fewer than two texts. Remove some of its entries.")
    return tasks


def _tasks_of(config: Config, rewriter: Rewriter, group: str) -> Iterator[Task]:
    prompts = _read_prompts(rewriter)
    voiced = any("voice" in prompt.get_identifiers() for prompt in prompts.values())
    voices = _read_voices(rewriter.voices) if voiced else {}
    for narrative in config.narratives:
        excerpt = _read_excerpt(narrative.file)
        for author in config.authors:
            voice, own = voices.get(tidy(author.style), ""), author.name == narrative.author
            forms = () if own else _forms(rewriter, prompts, excerpt, author.style, voice)
            for repeat in range(1, config.repeats + 1):
                place = (narrative.name, author.name, repeat)
                yield Task(*place, excerpt, author.style, voice, forms, rewriter, group)


def by_rewriter(tasks: Iterable[Task]) -> list[list[Task]]:
    """Tasks in corpus order, which keeps each rewriter's together."""
    return [list(own) for _, own in groupby(tasks, lambda task: task.group)]


def spread(tasks: Iterable[Task]) -> list[Task]:
    """One task of each cell, in an order that meets every narrative and every author early."""
    firsts: dict[Cell, Task] = {}
    narratives: dict[str, int] = {}
    authors: dict[str, int] = {}
    for task in tasks:
        firsts.setdefault(task.cell, task)
        narratives.setdefault(task.narrative, len(narratives))
        authors.setdefault(task.author, len(authors))
    side = max(len(narratives), len(authors))
    return sorted(
        firsts.values(), key=lambda t: (authors[t.author] - narratives[t.narrative]) % side
    )


def _unquoted(value: JsonValue) -> JsonValue:
    """Replies are stored under 5 whether 5 or "5" was sent, so adding quotes buys none again."""
    if isinstance(value, dict):
        return {key: _unquoted(item) for key, item in value.items()}
    if isinstance(value, str) and re.fullmatch(r"null|true|false|-?(0|[1-9]\d*)(\.\d+)?", value):
        typed: JsonValue = json.loads(value)
        return typed
    return value


def _forms(
    rewriter: Rewriter, prompts: dict[str, Template], excerpt: str, style: str, voice: str
) -> tuple[Request, ...]:
    sampling: Request = {"temperature": rewriter.temperature, "top_p": rewriter.top_p}
    others = {}
    for name, given in rewriter.parameters.items():
        value = _unquoted(given)
        if name in sampling:
            sampling[name] = value
        elif name not in LIMIT_FIELDS and value is not None:
            others[name] = value
    settings = {"model": rewriter.model} | sampling | ({"parameters": others} if others else {})
    values = {"text": excerpt, "style": style, "voice": voice}
    # Replies in format 1 were asked for with the count of words between spaces.
    counts = (max(10, round(len(split), -1)) for split in (words(excerpt), excerpt.split()))
    return tuple(
        settings
        | {
            "base_url": server,
            "messages": [
                {"role": role, "content": tidy(prompt.safe_substitute(values, words=count))}
                for role, prompt in prompts.items()
            ],
        }
        for count in dict.fromkeys(counts)
        for server in dict.fromkeys([rewriter.server_name or rewriter.base_url, rewriter.base_url])
    )


def _read_excerpt(name: str) -> str:
    path = locate(name)
    too_big = path.stat().st_size > 4 * MAX_TEXT_CHARACTERS
    if too_big or len(excerpt := read_text(path)) > MAX_TEXT_CHARACTERS:
        raise UserError(f"{name} is over {MAX_TEXT_CHARACTERS:,} characters. Shorten it.")
    if not words(excerpt):
        raise UserError(f"{name} has no words. Put the excerpt in it.")
    return excerpt


def _read_prompts(rewriter: Rewriter) -> dict[str, Template]:
    names = {"system": rewriter.system_prompt, "user": rewriter.prompt}
    prompts = {role: Template(read_text(locate(name))) for role, name in names.items() if name}
    used = set()
    for role, prompt in prompts.items():
        used |= set(prompt.get_identifiers())
        if unknown := used - {"text", "style", "voice", "words"}:
            raise UserError(
                f"{names[role]}: ${min(unknown)} is not a placeholder. "
                "Use $text, $style, $voice and $words, and $$ for a dollar sign."
            )
    if missing := {"text", "style"} - used:
        raise UserError(f"{rewriter.prompt}: the prompt needs ${min(missing)}. Add it.")
    return prompts


def _read_voices(name: str | None) -> dict[str, str]:
    if name is None:
        return {}
    advice = f"{name} must hold lines of `style: note`; quote a note that has a colon."
    try:
        voices = yaml.load(read_text(locate(name)), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise UserError(f"{advice}\n{error}") from None
    if not isinstance(voices, dict) or not all(isinstance(v, str) for v in voices.values()):
        raise UserError(advice)
    return voices
