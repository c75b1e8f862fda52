"""How the vectors fare against the controls that only count words or letters."""

from collections import Counter

from narrative_layers.catalogue import CONTROLS
from narrative_layers.formats.contrast import BELOW_CHANCE, Contrast

COUNTING = {each.name: each.counts or each.name for each in CONTROLS if each.lexical}


def hardest_to_beat(contrasts: list[Contrast]) -> Contrast:
    """Among one layer's contrasts: a control that was not beaten, and else the better one."""
    return min(
        contrasts, key=lambda c: (c.note == BELOW_CHANCE, c.clear and c.stronger, c.difference)
    )


def ahead_of_all(contrasts: list[Contrast]) -> list[Contrast]:
    """One contrast for each layer that clearly beats every control."""
    tried = Counter(c.layer for c in contrasts)
    beaten = Counter(c.layer for c in contrasts if c.clear and c.stronger)
    return list({c.layer: c for c in contrasts if beaten[c.layer] == tried[c.layer]}.values())
