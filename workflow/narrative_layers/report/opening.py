"""What was done, in plain words."""

from collections.abc import Iterator

from narrative_layers.formats.keys import is_vector_file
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


def _vectors(provenance: Provenance) -> Iterator[str]:
    names = [each["encoder"] for each in provenance["encoders"]]
    if models := [name for name in names if not is_vector_file(name)]:
        poolings = [_POOLINGS[pooling] for pooling in provenance["config"]["poolings"]]
        yield (
            f"The language model{'s' if len(models) > 1 else ''} {listed(models)} read each one. "
            "At every layer, such a model turns each token (a word or part of one) into a list of "
            f"numbers, a vector, and pooling makes one vector of them: {listed(poolings)}."
        )
    if files := list(filter(is_vector_file, names)):
        yield f"For each text, a vector (a list of numbers) was given in {listed(files)}."


def what_was_done(results: Results, provenance: Provenance) -> str:
    return (
        f"{_texts(results, provenance)} {' '.join(_vectors(provenance))} We asked whether texts "
        f"have similar vectors because they share a {results.word('narrative')}, or because they "
        f"share their {results.word('author')}."
    )
