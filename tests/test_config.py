import re

import pytest
import yaml

from narrative_layers.config import Config
from narrative_layers.errors import UserError
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import section_in, validate
from study import ROOT, Study

DEFAULT = yaml.safe_load((ROOT / "config/config.yaml").read_text(encoding="utf-8"))
POE = {"name": "poe", "style": "Poe"}


def all_keys(section=Config, prefix=""):
    for name, field in section.model_fields.items():
        if name == "rewriters":  # whose other keys are those of `rewriter`
            yield "rewriters"
        elif inner := section_in(field.annotation):
            yield from all_keys(inner, f"{prefix}{name}.")
        else:
            yield prefix + name


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"repeets": 3}, "repeets: unknown setting; did you mean 'repeats'"),
        ({"mds": {"maxiter": 3}}, "mds.maxiter: unknown setting; did you mean 'max_iter'"),
        ({"authors": [POE | {"lable": "x"}]}, "authors[0].lable: unknown setting; did you mean"),
        ({"authors": [POE, POE | {"name": "Poe"}]}, "authors: 'Poe' appears twice"),
        ({"authors": [{"name": "poe"}]}, "authors[0].style: this setting is required"),
        ({"study": "../up"}, "study: '../up' becomes a folder name"),
        ({"narratives": [{"name": "a", "file": "no.txt"}]}, "narratives[0].file: there is no file"),
        ({"corpus": "no.csv"}, "corpus: there is no file"),
        ({"poolings": ["max"]}, "poolings[0]: Input should be 'cls', 'mean' or 'last'"),
        ({"encoders": "gpt2"}, "encoders: write a list"),
        ({"repeats": 10**9}, "the limits are 50,000"),
        ({"table": {"encoding": "klingon"}}, "table.encoding: 'klingon' is unknown"),
        ({"exclude": ["jane-eyre/po"]}, "names no author of this study; did you mean 'poe'"),
        ({"exclude": ["jane-eyre/poe/11"]}, "names no repeat of this study"),
        ({"exclude": ["jane-eyre"]}, "as narrative/author or narrative/author/repeat"),
        ({"exclude": ["a/b"], "corpus": "README.md"}, "with a corpus, delete the rows"),
        ({"rewriter": {"parameters": {"stream": "true"}}}, "remove stream"),
        ({"rewriter": {"length_range": [3, 1]}}, "give the least and the greatest ratio"),
        ({"rewriter": {"base_url": "localhost:80"}}, "rewriter.base_url: give a URL"),
    ],
)
def test_messages_name_the_key_and_the_fix(change, message):
    with pytest.raises(UserError, match=re.escape(message)):
        validate(DEFAULT | change)


@pytest.mark.parametrize(
    "rewriter",
    [
        {"api_key": "sk-secret"},
        {"api_key_env": "sk-secret"},
        {"base_url": "http://a:sk-secret@b"},
        {"parameters": {"api_key": "sk-secret"}},
    ],
)
def test_a_key_in_the_config_is_refused_without_being_repeated(rewriter):
    with pytest.raises(UserError) as error:
        validate(DEFAULT | {"rewriter": rewriter})
    assert "sk-secret" not in str(error.value)


def test_a_bad_config_stops_snakemake_before_any_job(tmp_path):
    run = Study(tmp_path, {"repeets": 3}).run(fails=True)
    assert "did you mean 'repeats'" in run.output
    assert not (tmp_path / "results").exists()


def test_every_key_is_in_the_reference():
    reference = (ROOT / "config/README.md").read_text(encoding="utf-8").replace("[]", "")
    assert [key for key in all_keys() if f"`{key}`" not in reference] == []


def test_seeds_follow_names_and_not_positions():
    def seeds(config):
        tasks = plan_tasks(validate(config)).items()
        return {slot: task.request(0)["seed"] for slot, task in tasks if not task.original}

    whole = seeds(DEFAULT)
    part = seeds(DEFAULT | {"authors": DEFAULT["authors"][:2:-1], "repeats": 3})
    assert len(set(whole.values())) == 900
    assert part.items() < whole.items()


def excerpt_task(tmp_path, content, **rewriter):
    (tmp_path / "a.txt").write_bytes(content)
    narratives = [{"name": "a", "file": str(tmp_path / "a.txt")}]
    config = validate({"narratives": narratives, "authors": [POE], "rewriter": rewriter})
    return plan_tasks(config)["a/poe/1"]


def test_an_excerpt_saved_on_windows_asks_the_same(tmp_path):
    clean = excerpt_task(tmp_path, "Brontë paid $style.\nThe end.".encode())
    saved = excerpt_task(tmp_path, "\ufeffBronte\u0308 paid $style. \r\nThe end.\r\n\r\n".encode())
    assert saved.request(0) == clean.request(0)
    assert "paid $style." in clean.request(0)["messages"][1]["content"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"caf\xe9", "not UTF-8"), (b" \n", "is empty"), (b"a " * 60_000, "over 100,000")],
    ids=["encoding", "empty", "long"],
)
def test_bad_excerpts(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        excerpt_task(tmp_path, content)


@pytest.mark.parametrize(("prompt", "message"), [("$text", "needs .style"), ("$txt", "txt is not")])
def test_bad_prompts(tmp_path, prompt, message):
    (tmp_path / "prompt.txt").write_text(prompt)
    with pytest.raises(UserError, match=message):
        excerpt_task(tmp_path, b"Words.", prompt=str(tmp_path / "prompt.txt"))
