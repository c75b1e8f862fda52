"""For every config key, a changed and rerun study equals the same config run from nothing."""

import json
import shutil

import pytest
from PIL import Image, ImageChops

from shelf import write
from study import CHAT_MODEL, EXCERPTS, PROMPT, Study, assert_same_table
from test_config import all_keys

RECORD_ONLY = "provenance"
# key: a new value, and the first rule that it must rerun. A list's key changes its first entry.
EXCERPT_CHANGES = {
    "study": ("renamed", "rewrite"),
    "narratives.name": ("gale", "rewrite"),
    "narratives.file": ("market.txt", "rewrite"),
    "narratives.author": ("poet", "rewrite"),
    "narratives.title": ("The Storm", "figure"),
    "narratives.credit": ("Model-written", RECORD_ONLY),
    "narratives.stand_in": (True, RECORD_ONLY),
    "authors.name": ("sailor", "rewrite"),
    "authors.style": ("a judge", "rewrite"),
    "authors.label": ("Pirate", "figure"),
    "repeats": (3, "rewrite"),
    "exclude": (["garden/poet/2"], "gather"),
    "style_factor": ("voice", "figure"),
    "rewriter.model": (f"{CHAT_MODEL}@main", "rewrite"),
    "rewriter.base_url": (None, "rewrite"),
    "rewriter.server_name": ("ours", "rewrite"),
    "rewriter.api_key_env": ("LANGUAGE_KEY", RECORD_ONLY),
    "rewriter.system_prompt": ("other-system.txt", "rewrite"),
    "rewriter.prompt": ("other-prompt.txt", "rewrite"),
    "rewriter.voices": ("voices.yaml", "rewrite"),
    "rewriter.temperature": (0.9, "rewrite"),
    "rewriter.top_p": (0.8, "rewrite"),
    "rewriter.max_tokens": (70, "rewrite"),
    "rewriter.parameters": ({"top_p": 0.8}, "rewrite"),
    "rewriter.seed": (1, "rewrite"),
    "rewriter.min_overlap": (0.01, "rewrite"),
    "rewriter.length_range": ([0.1, 9], "rewrite"),
    "rewriter.attempts": (50, RECORD_ONLY),
    "rewriter.concurrency": (3, RECORD_ONLY),
    "rewriter.retries": (1, RECORD_ONLY),
    "rewriter.timeout": (200, RECORD_ONLY),
    "rewriter.prices.input": (2, RECORD_ONLY),
    "rewriter.prices.output": (2, RECORD_ONLY),
    "rewriters": ([{"name": "usual"}, {"name": "hot", "temperature": 0.9}], "rewrite"),
    "encoders": (["other-encoder"], "embed"),
    "poolings": (["mean", "cls"], "embed"),
    "ablations": (["shuffled"], "ablate"),
    "prefix": (None, "embed"),  # its value depends on the encoder's folder
    "precision": ("bfloat16", "embed"),
    "max_length": (8, "embed"),
    "seed": (1, "evidence"),
    "mds.max_iter": (2, "project"),
    "mds.landmarks": (10, "project"),
    "evidence.permutations": (19, "evidence"),
    "evidence.confidence": (0.8, "evidence"),
    "evidence.folds": (2, "evidence"),
    "evidence.random_weights": (True, "embed_2"),
    "figures.dpi": (60, "figure"),
    "figures.point_size": (8, "figure"),
    "figures.width": (3.5, "figure"),
    "figures.font": ("serif", "figure"),
    "figures.layers": ([1], "figure"),
    "store": ("other-store", "embed"),
    "gpu": (False, "embed"),
}
TABLE_CHANGES = {
    "corpus": ("texts.xlsx", "read_corpus"),
    "files": ("{narrative}_{author}.txt", "read_corpus"),
    "metadata": ("works.csv", "read_corpus"),
    "table.columns.narrative": ("group", "read_corpus"),
    "table.columns.author": ("group", "read_corpus"),
    "table.columns.text": ("summary", "read_corpus"),
    "table.columns.repeat": ("number", "read_corpus"),
    "table.columns.original": ("first", "read_corpus"),
    "by": ("first_half", "read_corpus"),
    "within": ("genre", "read_corpus"),
    "reference": ("real.csv", "fidelity"),
    "table.encoding": ("cp1252", "read_corpus"),
    "table.sheet": ("Sheet", "read_corpus"),
    "table.styles": (["text", "summary"], "read_corpus"),
    "passages.words": (8, "read_corpus"),
    "passages.per_work": (1, "read_corpus"),
    "passages.keep_typography": (True, "read_corpus"),
}
CHANGES = EXCERPT_CHANGES | TABLE_CHANGES


def write_tables(folder):
    import openpyxl

    header = [
        "narrative",
        "author",
        "text",
        "group",
        "summary",
        "number",
        "first",
        "first_half",
        "genre",
    ]
    rows = [
        [
            name,
            author,
            f"{text} Café {author} {n}.",
            n % 3 + i,
            text[n:],
            n + 9,
            int(n == 0),
            n % 2,
            i // 2,
        ]
        for i, (name, text) in enumerate(EXCERPTS.items())
        for n, author in enumerate("aabbcc")
    ]
    lines = (",".join(map(str, row)) for row in [header, *rows])
    (folder / "texts.csv").write_text("\n".join(lines), encoding="utf-8")
    real = (f"{a}{n},{a},Work {n} by {a} opens with word {n * 7}." for a in "abc" for n in (1, 2))
    (folder / "real.csv").write_text("\n".join(["narrative,author,text", *real]))
    works = {f"{a}_{name}.txt": f"{text} {a}." for name, text in EXCERPTS.items() for a in "abc"}
    write(folder / "books", works)
    (folder / "works.csv").write_text("file,author\na_storm.txt,b")
    book = openpyxl.Workbook()
    for row in [header, *rows[:-2]]:
        book.active.append(row)
    book.save(folder / "texts.xlsx")


@pytest.fixture(scope="module")
def bases(finished, tmp_path_factory, encoder):
    """A finished study of excerpts and one of a table, with the files that the changes name."""
    excerpts = finished.copy_to(tmp_path_factory.mktemp("keys") / "excerpts")
    excerpts.config["rewriter"]["prices"] = {"input": 1, "output": 1}
    (excerpts.folder / "other-system.txt").write_text("Be short.")
    (excerpts.folder / "other-prompt.txt").write_text(PROMPT.replace("Describe", "Narrate"))
    (excerpts.folder / "voices.yaml").write_text("a poet: Use rhyme.")
    shutil.copytree(encoder, excerpts.folder / "other-encoder")
    shutil.copytree(excerpts.folder / "store/replies", excerpts.folder / "other-store/replies")
    excerpts.run()
    table = Study.of_table(tmp_path_factory.mktemp("table"), encoder, [])
    write_tables(table.folder)
    table.pin_encoders().run()
    return excerpts, table


def changed(bases, folder, keys):
    study = bases[keys[0] in TABLE_CHANGES].copy_to(folder)
    study.environment["LANGUAGE_KEY"] = "unchecked"
    if keys[0] in ("files", "metadata"):
        study.config["corpus"] = "books"
        study.make_corpus()
    for key in keys:
        *path, last = key.split(".")
        place = study.config
        for part in path:
            place = place.setdefault(part, {})
            place = place[0] if isinstance(place, list) else place
        place[last] = CHANGES[key][0]
        if key == "prefix":
            place[last] = {study.config["encoders"][0]: "query: "}
    # The shared server answers to one name only, and is greedy: it would repeat an unusable reply.
    if {"rewriter.model", "rewriter.system_prompt", "rewriter.voices"} & set(keys):
        study.config["rewriter"]["base_url"] = None
    return study.pin_encoders() if "encoders" in keys else study


def written_at(study):
    """When each file of the results was written, leaving out the logs and the models' receipts."""
    files = {path.relative_to(study.results): path for path in study.results.rglob("*.*")}
    return {
        name: path.stat().st_mtime_ns
        for name, path in files.items()
        if path.is_file() and name.parts[0] != "logs" and name.parts[:2] != ("work", "weights")
    }


def products(study):
    return sorted(name for name in written_at(study) if name.parts[0] != "work")


def assert_rerun_equals_fresh_run(study, whole=False):
    before = written_at(study)
    study.run()
    kept = {name.parts[0] for name, _ in before.items() & written_at(study).items()}
    # Replies are sampled, so both runs must read the same ones. All else is made again.
    without = ("results", ".snakemake", "embeddings", "encoders")
    fresh = study.copy_to(study.folder.with_name("fresh"), without=without).pin_encoders()
    if kept <= {"rewrites"} and not whole:
        # Everything after the rewrites was made anew, so only they can be stale or left over.
        fresh.make_corpus()
        assert {n for n in products(study) if n.parts[0] == "rewrites"} <= {*products(fresh)}
    else:
        fresh.run()
        assert products(study) == products(fresh)
    assert study.corpus() == fresh.corpus()
    for name in products(fresh):
        left, right = study.results / name, fresh.results / name
        if name.suffix == ".csv":
            # Rounding in the vectors can change how many steps MDS takes to the same result.
            tables = ([row | {"iterations": ""} for row in s.table(name)] for s in (study, fresh))
            assert_same_table(*tables)
        elif name.suffix == ".json":
            assert json.loads(left.read_bytes()) == json.loads(right.read_bytes()), name
        elif name.suffix == ".png":
            difference = ImageChops.difference(*(Image.open(p).convert("L") for p in (left, right)))
            assert difference.getextrema()[1] < 96, name  # rounding shifts the antialiasing


def test_no_key_is_missing_here():
    assert set(CHANGES) == set(all_keys())


def some_quickly():
    """The first key of each section for each first rule. The others need --slow."""
    seen = set()
    for key, (_, first) in CHANGES.items():
        kind = (key.rpartition(".")[0], first)
        yield pytest.param(key, marks=[pytest.mark.slow] * (kind in seen))
        seen.add(kind)


@pytest.mark.parametrize("key", list(some_quickly()))
def test_a_change_schedules_its_first_rule(bases, tmp_path, key):
    jobs, first = changed(bases, tmp_path / "study", [key]).run("--dry-run").jobs, CHANGES[key][1]
    assert {first, "provenance", "report"} <= set(jobs)
    assert ("rewrite" in jobs) == (first == "rewrite")
    assert (len(jobs) == 2) == (first == RECORD_ONLY)


@pytest.mark.slow
def test_many_changes_at_once(bases, tmp_path):
    keys = ["repeats", "narratives.title", "max_length", "mds.landmarks", "seed", "figures.dpi"]
    assert_rerun_equals_fresh_run(changed(bases, tmp_path / "study", keys), whole=True)


@pytest.mark.slow
def test_the_changes_that_rerun_only_the_record(bases, tmp_path):
    """None of them reruns a job that could hide what another missed, so they go together."""
    keys = [key for key in CHANGES if CHANGES[key][1] == RECORD_ONLY]
    assert_rerun_equals_fresh_run(changed(bases, tmp_path / "study", keys))


@pytest.mark.slow
@pytest.mark.parametrize("key", [key for key in CHANGES if CHANGES[key][1] != RECORD_ONLY])
def test_each_change_alone(bases, tmp_path, key):
    # A job that runs again can still take a wrong vector from the store.
    whole = CHANGES[key][1] == "embed" or key in ("narratives.file", "table.columns.text")
    assert_rerun_equals_fresh_run(changed(bases, tmp_path / "study", [key]), whole)
