"""What was done, in plain words."""

from narrative_layers.corpus.labels import counted
from narrative_layers.formats.keys import GIVEN
from narrative_layers.formats.origins import Provenance
from narrative_layers.formats.results import Results
from narrative_layers.report.wording import listed

_POOLINGS = {"cls": "the first token's", "mean": "their mean", "last": "the last token's"}


def _texts(results: Results, provenance: Provenance) -> str:
    texts, config = results.texts_in_group, provenance["config"]
    narratives, authors = (
        counted(texts[f].nunique(), word) for f, word in results.factor_words.items()
    )
    if provenance["rewriter"]:
        rewriters = [r for r in config["rewriters"] if results.group in ("", r["name"])]
        models = dict.fromkeys(each["model"] for each in rewriters or [config["rewriter"]])
        originals = int(texts["original"].sum())
        return (
            f"The chat model{'s' if len(models) > 1 else ''} {listed(models)} retold {narratives} "
            f"(stories) in the manner of {authors}, which gave {counted(len(texts), 'text')}"
            f"{f', counting {originals:,} copies of the originals' if originals else ''}."
        )
    if results.nested:
        return f"We took {counted(len(texts), 'passage')} from {narratives} by {authors}."
    return (
        f"We took {counted(len(texts), 'text')}, which tell {narratives} (stories) and have "
        f"{authors}."
    )


def what_was_done(results: Results, provenance: Provenance) -> str:
    """For one encoder, pooling and group."""
    view = results.view()
    name = results.encoder_name(view["encoder"])
    if view["pooling"] == GIVEN:
        return (
            f"{_texts(results, provenance)} For each, a vector (a list of numbers) was given in "
            f"{name}."
        )
    return (
        f"{_texts(results, provenance)} At each of its layers (its successive steps), the language "
        f"model {name} turns every token (a word or part of one) into a vector, a list of numbers. "
        f"Pooling makes one vector for the whole text: “{view['pooling']}” takes "
        f"{_POOLINGS[view['pooling']]}."
    )
