"""What to ask for each (narrative, author, repeat)."""

import re
from dataclasses import dataclass
from functools import cached_property
from string import Template
from typing import Any

import yaml

from narrative_layers.config import Config, Rewriter
from narrative_layers.errors import UserError
from narrative_layers.files import digest, read_text, tidy
from narrative_layers.limits import MAX_TEXT_CHARACTERS
from narrative_layers.project import locate

Slot = tuple[str, str, int]
Request = dict[str, Any]


@dataclass(frozen=True)
class Task:
    narrative: str
    author: str
    repeat: int
    excerpt: str
    style: str
    voice: str
    unseeded: Request | None  # None for a narrative's own author
    base_seed: int

    def __str__(self) -> str:
        return f"{self.narrative}/{self.author}/{self.repeat}"

    def request(self, attempt: int) -> Request:
        """Everything that determines a reply. Its digest is the key of every stored reply."""
        assert self.unseeded is not None
        names = [self.base_seed, self.narrative, self.author, self.repeat, attempt]
        return self.unseeded | {"seed": int(digest(names), 16) % 2**31}

    @cached_property
    def fingerprint(self) -> str:
        return digest([self.request(0), self.style, self.voice] if self.unseeded else self.excerpt)


def plan_tasks(config: Config) -> dict[Slot, Task]:
    """The study's tasks in corpus order; none for a study of the user's own table."""
    if config.corpus:
        return {}
    rewriter = config.rewriter
    prompts = _read_prompts(rewriter)
    voices = _read_voices(rewriter.voices)
    tasks = {}
    for narrative in config.narratives:
        excerpt = _read_excerpt(narrative.file)
        for author in config.authors:
            unseeded, voice = None, voices.get(tidy(author.style), "")
            if author.name != narrative.author:
                unseeded = _request(rewriter, prompts, excerpt, author.style, voice)
            for repeat in range(1, config.repeats + 1):
                slot = (narrative.name, author.name, repeat)
                tasks[slot] = Task(*slot, excerpt, author.style, voice, unseeded, rewriter.seed)
    return tasks


def _request(
    rewriter: Rewriter, prompts: dict[str, Template], excerpt: str, style: str, voice: str
) -> Request:
    words = max(10, round(len(excerpt.split()), -1))
    values = {"text": excerpt, "style": style, "voice": voice, "words": words}
    return {
        "base_url": rewriter.base_url,
        "model": rewriter.model,
        "messages": [
            {"role": role, "content": tidy(prompt.safe_substitute(values))}
            for role, prompt in prompts.items()
        ],
        "temperature": rewriter.temperature,
        "top_p": rewriter.top_p,
        "max_tokens": rewriter.max_tokens or max(400, len(excerpt) * 2 // 3),
    }


def _read_excerpt(name: str) -> str:
    path = locate(name)
    too_big = path.stat().st_size > 4 * MAX_TEXT_CHARACTERS
    if too_big or len(excerpt := read_text(path)) > MAX_TEXT_CHARACTERS:
        raise UserError(f"{name} is over {MAX_TEXT_CHARACTERS:,} characters. Shorten it.")
    if not re.search(r"\w", excerpt):
        raise UserError(f"{name} has no words. Put the excerpt in it.")
    return excerpt


def _read_prompts(rewriter: Rewriter) -> dict[str, Template]:
    names = {"system": rewriter.system_prompt, "user": rewriter.prompt}
    prompts = {role: Template(read_text(locate(name))) for role, name in names.items()}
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
