"""What was done, in plain words."""

from narrative_layers.formats.origins import Provenance
from narrative_layers.formats.results import Results
from narrative_layers.report.wording import counted, listed

_POOLINGS = {
    "cls": "“cls” takes the first token's",
    "mean": "“mean” averages them",
    "last": "“last” takes the last token's",
}


def _texts(results: Results, provenance: Provenance) -> str:
    texts, author = results.texts, results.word("author")
    narratives = counted(texts["narrative"].nunique(), results.word("narrative"))
    authors = counted(texts["author"].nunique(), author)
    if provenance["rewriter"]:
        originals = int(texts["original"].sum())
        return (
            f"The chat model {provenance['config']['rewriter']['model']} retold {narratives} "
            f"in the manner of {authors}, which gave {counted(len(texts), 'text')}"
            f"{f', counting {originals:,} copies of the originals' if originals else ''}."
        )
    if results.nested:
        return f"We took {counted(len(texts), 'passage')} from {narratives} by {authors}."
    return f"We took {counted(len(texts), 'text')}, which tell {narratives} and have {authors}."


def what_was_done(results: Results, provenance: Provenance) -> str:
    encoders = [each["encoder"] for each in provenance["encoders"]]
    poolings = [_POOLINGS[pooling] for pooling in provenance["config"]["poolings"]]
    return (
        f"{_texts(results, provenance)} The language model{'s' if len(encoders) > 1 else ''} "
        f"{listed(encoders)} read each one. At every layer, such a model turns each token (a word "
        "or part of one) into a list of numbers, a vector, and pooling makes one vector of them: "
        f"{listed(poolings)}. We asked whether texts have similar vectors because they share a "
        f"{results.word('narrative')}, or because they share their {results.word('author')}."
    )
