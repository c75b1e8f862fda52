"""Turn the config into tasks: one for each text of the corpus, with the chat request for it."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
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

Cell = tuple[str, str]  # a narrative and an author; the cell's texts are its repeats
Request = dict[str, Any]

LIMIT_FIELDS = ("max_completion_tokens", "max_tokens")


@dataclass(frozen=True)
class Task:
    """One text of the corpus, with all that is needed to request it."""

    narrative: str
    author: str
    repeat: int
    original: bool  # the author is the narrative's own, so the excerpt is the text
    excerpt: str
    style: str  # what the prompt calls the author, such as "Jane Austen"
    voice: str  # the prompt's note on the style
    prompts: dict[str, Template]  # by chat role: "system" and "user"
    rewriter: Rewriter
    group: str  # the rewriter's name, where a study has several

    def __str__(self) -> str:
        return with_group(f"{self.narrative}/{self.author}/{self.repeat}", self.group)

    @property
    def cell(self) -> Cell:
        return self.narrative, with_group(self.author, self.group)

    @property
    def max_tokens(self) -> int:
        # Bytes predict tokens far better than characters do, outside the Latin script.
        return self.rewriter.max_tokens or max(400, len(self.excerpt.encode()) * 2 // 3)

    def request(self, attempt: int, excerpt_words: int | None = None) -> Request:
        """What a reply is stored under. It leaves out the settings that cannot change a finished
        passage, such as the token limit, so that a change to those asks for nothing again."""
        rewriter = self.rewriter
        length = len(words(self.excerpt)) if excerpt_words is None else excerpt_words
        values = self.excerpt, self.style, self.voice, max(10, round(length, -1))
        names = [rewriter.seed, self.narrative, self.author, self.repeat, attempt]
        return _sampling(rewriter) | {
            "model": rewriter.model,
            "base_url": rewriter.server_name or rewriter.base_url,
            "messages": [
                {"role": role, "content": _filled_in(prompt, *values)}
                for role, prompt in self.prompts.items()
            ],
            "seed": int(digest(names), 16) % 2**31,
        }

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all the settings that decide which stored reply gives the text."""
        if self.original:
            return digest(self.excerpt)
        checks = [self.style, self.voice, self.rewriter.min_overlap, self.rewriter.length_range]
        return digest([self.request(0), self.max_tokens, checks])


def plan_tasks(config: Config) -> dict[str, Task]:
    """The study's tasks by name, in corpus order; none for a study of the user's own texts."""
    if config.corpus:
        return {}
    several = len(config.rewriters) > 1
    planned = {
        name: list(_tasks_of(config, rewriter, name if several else ""))
        for name, rewriter in config.each_rewriter.items()
    }
    if several:
        _check_requests_differ(planned)
    tasks, excluded = {}, set(config.exclude)
    for name, own in planned.items():
        for task in own:
            cell = f"{task.narrative}/{task.author}"
            places = (cell, f"{cell}/{task.repeat}")
            if excluded.isdisjoint([*places, *(with_group(place, name) for place in places)]):
                tasks[str(task)] = task
    if len(tasks) < 2:
        raise UserError("exclude leaves fewer than two texts. Remove some of its entries.")
    return tasks


def _check_requests_differ(tasks_by_rewriter: dict[str, list[Task]]) -> None:
    seen: dict[str, str] = {}
    for name, tasks in tasks_by_rewriter.items():
        requests = digest([t.request(0) for t in tasks if t.repeat == 1 and not t.original])
        if (twin := seen.setdefault(requests, name)) != name:
            raise UserError(
                f"rewriters: {twin} and {name} send the same requests, and would get the same "
                "texts. Change the model, prompt, sampling or seed of one."
            )


def _tasks_of(config: Config, rewriter: Rewriter, group: str) -> Iterator[Task]:
    prompts = _read_prompts(rewriter)
    voiced = any("voice" in prompt.get_identifiers() for prompt in prompts.values())
    voices = _read_voices(rewriter.voices) if voiced else {}
    for narrative in config.narratives:
        excerpt = _read_excerpt(narrative.file)
        for author in config.authors:
            voice, own = voices.get(tidy(author.style), ""), author.name == narrative.author
            for repeat in range(1, config.repeats + 1):
                place = (narrative.name, author.name, repeat)
                yield Task(*place, own, excerpt, author.style, voice, prompts, rewriter, group)


def by_rewriter(tasks: Iterable[Task]) -> list[list[Task]]:
    """The tasks must be in corpus order, which keeps each rewriter's together."""
    return [list(own) for _, own in groupby(tasks, lambda task: task.group)]


def one_per_cell(tasks: Iterable[Task]) -> list[Task]:
    """One task of each cell, in an order that meets every narrative and every author early."""
    firsts: dict[Cell, Task] = {}
    narratives: dict[str, int] = {}
    authors: dict[str, int] = {}
    for task in tasks:
        firsts.setdefault(task.cell, task)
        narratives.setdefault(task.narrative, len(narratives))
        authors.setdefault(task.author, len(authors))
    # Picture a grid of narratives by authors. This order walks its diagonals, one after another.
    side = max(len(narratives), len(authors))
    return sorted(
        firsts.values(), key=lambda t: (authors[t.author] - narratives[t.narrative]) % side
    )


def _unquoted(value: JsonValue) -> JsonValue:
    """5 and "5" give one key in the store, so that adding quotes asks for no reply again."""
    if isinstance(value, dict):
        return {key: _unquoted(item) for key, item in value.items()}
    if isinstance(value, str) and re.fullmatch(r"null|true|false|-?(0|[1-9]\d*)(\.\d+)?", value):
        typed: JsonValue = json.loads(value)
        return typed
    return value


def _sampling(rewriter: Rewriter) -> Request:
    sampling: Request = {"temperature": rewriter.temperature, "top_p": rewriter.top_p}
    others = {}
    for name, given in rewriter.parameters.items():
        value = _unquoted(given)
        if name in sampling:
            sampling[name] = value
        elif name not in LIMIT_FIELDS and value is not None:
            others[name] = value
    return sampling | ({"parameters": others} if others else {})


@lru_cache(maxsize=256)  # the repeats of a cell have the same prompt
def _filled_in(prompt: Template, text: str, style: str, voice: str, length: int) -> str:
    return tidy(prompt.safe_substitute(text=text, style=style, voice=voice, words=length))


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
