"""Work out from the texts' wording what every layer's evidence needs."""

from collections.abc import Sequence

from narrative_layers.corpus.overlap import count_words
from narrative_layers.evidence.copies import exact_copies, near_copies
from narrative_layers.evidence.sample import Survey
from narrative_layers.evidence.surface import surface_features


def survey(texts: Sequence[str]) -> Survey:
    # Two authors who tell one narrative almost alike are the effect of content itself. So only
    # exact copies are set aside when narratives are tested.
    copies = {"narrative": exact_copies(texts).tolist(), "author": near_copies(texts).tolist()}
    surface = surface_features(texts).tolist()
    return {"surface": surface, "copies": copies, "words": list(map(count_words, texts))}
