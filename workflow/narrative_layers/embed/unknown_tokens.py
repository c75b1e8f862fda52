"""Refuse an encoder that cannot read the corpus: its vectors would measure only length."""

from collections import Counter
from collections.abc import Sequence

from narrative_layers.embed.cache import TokenCounts
from narrative_layers.errors import UserError
from narrative_layers.formats.corpus import Text
from narrative_layers.limits import MAX_UNKNOWN_SHARE


def check_unknown_tokens(
    encoder: str, texts: Sequence[Text], counts: Sequence[TokenCounts]
) -> None:
    """Each author is checked, since one whom it cannot read would seem to have a style."""
    unknown: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    for text, own in zip(texts, counts, strict=True):
        unknown[text.author] += own.unknown_tokens
        tokens[text.author] += own.tokens
    worst = max(tokens, key=lambda author: unknown[author] / tokens[author])
    if (share := unknown[worst] / tokens[worst]) > MAX_UNKNOWN_SHARE:
        raise UserError(
            f"encoders: {encoder} cannot read this corpus: unknown tokens make up "
            f"{unknown.total() / tokens.total():.0%} of it, and {share:.0%} of the texts by "
            f"{worst!r}; the limit for any author is {MAX_UNKNOWN_SHARE:.0%}. Choose a "
            "multilingual encoder, such as FacebookAI/xlm-roberta-base."
        )
