"""How much of one text's wording another repeats."""

import re

RUN_LENGTH = 4


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.casefold().replace("\u2019", "'"))


def copied_share(original: str, rewrite: str) -> float:
    """The share of the original's distinct four-word runs that the rewrite contains."""
    source = words(original)
    length = min(RUN_LENGTH, len(source))

    def runs(tokens: list[str]) -> set[tuple[str, ...]]:
        return {tuple(tokens[i : i + length]) for i in range(len(tokens) - length + 1)}

    return len(runs(source) & runs(words(rewrite))) / len(runs(source))
