"""The methods paragraph's first half: the texts and their vectors, from what each step recorded."""

from collections.abc import Iterator

from narrative_layers.config import Config
from narrative_layers.corpus.labels import counted, some_of
from narrative_layers.formats.keys import is_vector_file
from narrative_layers.formats.origins import Provenance, Reading, Reason, Rewritten
from narrative_layers.formats.results import Results
from narrative_layers.report.wording import listed
from narrative_layers.rewrite.cleaning import MARKER_INSTRUCTION
from narrative_layers.rewrite.faults import describe_checks

MOST_NAMED = 30
_REMOVED = {
    Reason.LICENCE: "licences and file headers",
    Reason.OUTSIDE_BOUNDS: "text outside the starts and ends that we set",
    Reason.EPIGRAPHS: "epigraphs and summaries",
    Reason.SPEAKERS: "speakers' names",
}
_POOLINGS = {
    "cls": "the first token's vector",
    "mean": (
        "the mean over all tokens, special ones included (without the first, if the model reads "
        "left to right)"
    ),
    "last": "the last token's vector, which is an end marker if the tokenizer adds one",
}


def _reading(reading: Reading) -> Iterator[str]:
    if removed := reading["words_removed"]:
        parts = (
            f"{_REMOVED.get(Reason(r), r.replace('_', ' '))} ({n:,})" for r, n in removed.items()
        )
        yield (
            f"Of the {reading['words_kept'] + sum(removed.values()):,} words in "
            f"{counted(reading['files'], 'file')}, rules removed what they recognised as "
            f"{listed(parts)}."
        )
    if passages := reading["passages"]:
        if reading["is_folder"] and not passages["keep_typography"]:
            yield "Quotation marks, dashes and emphasis were unified."
        yield (
            f"Each work was cut at sentence ends into passages of about {passages['words']} words, "
            f"of which up to {passages['per_work']} were taken at even intervals."
        )


def _rewriting(name: str, made: Rewritten, config: Config) -> Iterator[str]:
    rewriter = config.each_rewriter[name] if name else next(iter(config.each_rewriter.values()))
    sent = rewriter.model_dump(include={"temperature", "top_p"}) | rewriter.parameters
    sampling = ", ".join(f"{key} {value}" for key, value in sent.items() if value is not None)
    notes = (
        f"a note on {len(made['voices'])} of the styles" if made["voices"] else "no note on them"
    )
    yield (
        f"{f'For “{name}”, ' if name else ''}{counted(made['rewrites'], 'text')} were retold from "
        f"the originals by {listed(made['served_models'] or ['no model'])} "
        f"({sampling or 'default sampling'}). The prompt named the styles and gave {notes}."
    )
    yield describe_checks(rewriter.model_dump())
    if marked := made["asked_for_markers"]:
        yield (
            f"For {marked:,} of the retellings, the prompt ended with “{MARKER_INSTRUCTION}”, and "
            "a reply with an unclear start or end was rejected too."
        )
    if rejected := made["rejected"]:
        reasons = listed(f"{reason} ({count:,})" for reason, count in rejected.items())
        yield f"The replies that were rejected and requested again were: {reasons}."


def describe_materials(results: Results, provenance: Provenance, config: Config) -> Iterator[str]:
    texts, named = results.texts, []
    for factor, word in results.factor_words.items():
        titles = [results.title(factor, label) for label in texts[factor].unique()]
        named.append(f"{counted(len(titles), word)} ({some_of(titles, MOST_NAMED)})")
    yield f"We analysed {len(texts):,} texts from {named[0]} and {named[1]}."
    if originals := texts["original"].sum():
        yield f"Of these, {originals:,} are originals or copies of them."
    if stand_ins := provenance["model_written_stand_ins"]:
        invented = listed(results.title("narrative", name) for name in stand_ins)
        yield f"These originals were written by a model, to stand in for real books: {invented}."
    if "corpus" in provenance["readings"]:
        yield from _reading(provenance["readings"]["corpus"])
    for name, made in provenance["rewriters"].items():
        yield from _rewriting(name, made, config)
    if config.exclude:
        yield f"We left out {listed(config.exclude)}."
    models = []
    for each in provenance["encoders"]:
        if is_vector_file(each["encoder"]):
            yield f"Vectors were read from {each['encoder']} ({counted(each['layers'], 'layer')})."
            continue
        limit = (
            f" at {each['max_length']} tokens or the model's limit"
            if each.get("max_length")
            else ""
        )
        models.append(
            f"{each['encoder']} (revision {each['revision'][:10]}, {each['layers']} layers "
            f"including the input, {each['precision']} on {each['device']}, "
            f"{counted(each['truncated'], 'text')} truncated{limit})"
            + (f" after the prefix “{each['prefix']}”" if each.get("prefix") else "")
        )
    if models:
        poolings = listed(_POOLINGS[pooling] for pooling in config.poolings)
        yield f"Each text was embedded at every layer of {listed(models)}, taking {poolings}."
