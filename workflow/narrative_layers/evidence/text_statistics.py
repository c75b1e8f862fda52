"""Each text's length, punctuation and copies, found once for the evidence of all layers."""

from collections.abc import Sequence

from narrative_layers.corpus.overlap import count_words
from narrative_layers.evidence.copies import exact_copies, near_copies
from narrative_layers.evidence.sample import TextStatistics
from narrative_layers.evidence.surface import surface_features


def text_statistics(texts: Sequence[str]) -> TextStatistics:
    # Two authors who tell one narrative almost alike are the effect of content itself. So only
    # exact copies are set aside when narratives are tested.
    copies = {"narrative": exact_copies(texts).tolist(), "author": near_copies(texts).tolist()}
    surface = surface_features(texts).tolist()
    return {"surface": surface, "copies": copies, "words": list(map(count_words, texts))}
