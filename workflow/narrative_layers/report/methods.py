"""A methods paragraph with this study's settings."""

from narrative_layers.formats.corpus import Text, read_corpus
from narrative_layers.formats.origins import Provenance
from narrative_layers.formats.results import Results

_POOLINGS = {"cls": "the first token", "mean": "the mean over tokens", "last": "the last token"}


def _origin(provenance: Provenance, texts: list[Text]) -> str:
    config = provenance["config"]
    if config["corpus"]:
        return f"The texts were read from {config['corpus']}."
    assert provenance["rewriter"]
    rewriter, originals = config["rewriter"], sum(text.original for text in texts)
    sampling = ", ".join(
        f"{name} {rewriter[name]}"
        for name in ("temperature", "top_p")
        if rewriter[name] is not None
    )
    return (
        f"{len(texts) - originals:,} are rewrites by "
        f"{', '.join(provenance['rewriter']['served_models']) or rewriter['model']} "
        f"({sampling or 'default sampling'}), {config['repeats']} for each pairing, and "
        f"{originals:,} are copies of the original excerpts. Replies that were refusals, empty, "
        "cut off or copies, or that named the author, were requested again."
    )


def describe_methods(results: Results, provenance: Provenance) -> str:
    texts = read_corpus(results.folder / "corpus.jsonl")
    config = provenance["config"]
    evidence, style = config["evidence"], config["style_factor"]
    encoders = "; ".join(
        f"{e['encoder']} (revision {e['revision'][:10]}, {e['layers']} layers including the "
        f"embeddings, {e['precision']} on {e['device']}, {e['truncated']} texts truncated)"
        for e in provenance["encoders"]
    )
    landmarks = config["mds"]["landmarks"]
    approximation = f", fitted on {landmarks:,} random texts" if len(texts) > landmarks else ""
    untrained = ", as did random weights" if evidence["random_weights"] else ""
    return (
        f"We analysed {len(texts):,} texts from {len({t.narrative for t in texts}):,} narratives "
        f"and {len({t.author for t in texts}):,} {style}s. {_origin(provenance, texts)} "
        f"Each text was embedded at every layer of {encoders}, taking "
        f"{' or '.join(_POOLINGS[pooling] for pooling in config['poolings'])}. "
        "Each layer was projected to two dimensions by PCA and by metric MDS (classical start, at "
        f"most {config['mds']['max_iter']} L-BFGS iterations{approximation}), and clustering was "
        "measured by the Generalized Discrimination Value (GDV). The full-space GDV was tested by "
        f"{evidence['permutations']:,} permutations of whole narrative-{style} cells within the "
        "other factor, with Holm's adjustment across layers; its "
        f"{evidence['confidence'] * 100:g}% interval is a jackknife over narratives. A ridge "
        "classifier on standardised features was scored by balanced accuracy in up to "
        f"{evidence['folds']} folds that held out whole levels of the other factor. Word TF-IDF, "
        f"character trigrams and text length served as controls{untrained}. "
        f"The seed was {config['seed']}, and the software was Narrative Layers "
        f"{provenance['versions']['narrative-layers']}."
    )
