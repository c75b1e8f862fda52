"""Refuse an encoder that cannot read the corpus: its vectors would measure only length."""

from collections import Counter
from collections.abc import Sequence

from narrative_layers.embed.cache import Reading
from narrative_layers.errors import UserError
from narrative_layers.formats.corpus import Text
from narrative_layers.limits import MAX_UNKNOWN_SHARE


def check_legible(encoder: str, texts: Sequence[Text], readings: Sequence[Reading]) -> None:
    """Each author is checked, since one that cannot be read would seem to have a style."""
    unknown: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    for text, reading in zip(texts, readings, strict=True):
        unknown[text.author] += reading.unknown_tokens
        tokens[text.author] += reading.tokens
    worst = max(tokens, key=lambda author: unknown[author] / tokens[author])
    if (share := unknown[worst] / tokens[worst]) > MAX_UNKNOWN_SHARE:
        raise UserError(
            f"encoders: {encoder} cannot read this corpus: unknown tokens make up "
            f"{unknown.total() / tokens.total():.0%} of it, and {share:.0%} of the texts by "
            f"{worst!r}; the limit for any author is {MAX_UNKNOWN_SHARE:.0%}. Choose a "
            "multilingual encoder, such as FacebookAI/xlm-roberta-base."
        )
