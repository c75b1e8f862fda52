"""Several rewriters or prompts in one study."""

import zipfile
from contextlib import chdir

import pytest
import yaml

from narrative_layers.engine.spelling import validate_as_written
from narrative_layers.errors import UserError
from narrative_layers.rewrite.history import look_up, open_store
from narrative_layers.rewrite.plan import describe_plan
from narrative_layers.rewrite.preview import choose_preview
from narrative_layers.rewrite.session import Session
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate
from study import ROOT, Study

DEFAULT = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())
TWO = [{"name": "usual"}, {"name": "hot", "temperature": 0.9}]


def test_the_study_of_prompts_is_wholly_recorded(tmp_path):
    overlay = yaml.safe_load((ROOT / "config/prompts.yaml").read_bytes())
    config = validate(DEFAULT | overlay | {"store": str(tmp_path)})
    tasks, store = plan_tasks(config).values(), open_store(config)
    assert len(tasks) == 600
    assert [str(task) for task in tasks if look_up(task, store).text is None] == []
    assert {task.group for task in tasks if task.voice} == {"with-notes"}


def test_a_key_goes_only_to_the_server_that_it_was_given_for():
    base = {"base_url": "http://a.test/v1", "api_key_env": "A_KEY", "server_name": "a"}
    changes = [{"name": "same", "seed": 1}, {"name": "other", "base_url": "http://b.test/v1"}]
    config = validate(DEFAULT | {"rewriter": base, "rewriters": changes})
    for each in (config, validate(config.model_dump())):
        found = [(r.api_key_env, r.server_name) for r in each.rewriters]
        assert found == [("A_KEY", "a"), (None, None)]
    servers = [{"name": name, "base_url": f"http://{name}.test/v1"} for name in "ab"]
    for count, keys in ((1, ["KEY"]), (2, [None, None])):
        changed = {"rewriter": {"api_key_env": "KEY"}, "rewriters": servers[:count]}
        assert [r.api_key_env for r in validate(DEFAULT | changed).rewriters] == keys


def test_parameters_keep_their_types_on_the_command_line():
    argument = "rewriters=[{name: a, parameters: {top_k: 5, user: '5'}}]"
    raw = DEFAULT | {"rewriters": [{"name": "a", "parameters": {"top_k": "5", "user": "5"}}]}
    [rewriter] = validate_as_written(raw, [], [argument]).rewriters
    assert rewriter.parameters == {"top_k": 5, "user": "5"}


def test_exclude_names_a_cell_of_all_rewriters_or_of_one():
    excluded = ["jane-eyre/poe", "jane-eyre/saki@hot", "jane-eyre/doyle/2@usual"]
    config = DEFAULT | {"rewriters": TWO, "repeats": 2}
    gone = plan_tasks(validate(config)).keys() - plan_tasks(
        validate(config | {"exclude": excluded})
    )
    assert sorted(name.removeprefix("jane-eyre/") for name in gone) == [
        *("doyle/2@usual", "poe/1@hot", "poe/1@usual", "poe/2@hot", "poe/2@usual"),
        *("saki/1@hot", "saki/2@hot"),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rewriters": [{"name": "a"}, {"name": "b", "attempts": 9}]}, "send the same requests"),
        ({"rewriters": [{"name": "a", "voice": None}]}, r"\[0\].voice: .* did you mean 'voices'"),
        ({"rewriters": [{"model": "m"}]}, r"\[0\].name: this setting is required"),
        ({"rewriters": TWO, "exclude": ["jane-eyre/poe@cold"]}, "names none of the rewriters"),
        ({"by": "rewriter"}, "compare two or more `rewriters`"),
    ],
)
def test_what_cannot_be_compared_is_refused(change, message):
    with pytest.raises(UserError, match=message):
        plan_tasks(validate(DEFAULT | change))


def test_a_second_rewriter_reuses_the_firsts_replies_and_vectors(study, tmp_path):
    before, texts = study.replies(), [line["text"] for line in study.corpus()]
    study.config["rewriters"] = TWO
    with chdir(study.folder):
        config = validate(study.config)
        tasks = plan_tasks(config).values()
        plan = describe_plan(Session(config, tmp_path / "log").missing(tasks))
    assert "hot: 6 requests are needed" in plan
    assert "usual:" not in plan
    assert [task.group for task in choose_preview(tasks)] == ["usual"] * 2 + ["hot"] * 2

    (study.folder / "encoder").symlink_to(
        study.config["encoders"][0]
    )  # a name that can be published
    study.config["encoders"] = ["encoder"]
    run = study.run("all", "archive", "record")
    assert [line["text"] for line in study.corpus()][:8] == texts
    assert [line["labels"]["rewriter"] for line in study.corpus()] == ["usual"] * 8 + ["hot"] * 8
    new = [reply for name, reply in study.replies().items() if name not in before]
    assert {reply["request"]["temperature"] for reply in new} == {0.9}
    assert run.forward_passes == len({line["text"] for line in study.corpus()} - set(texts))
    for table in ("gdv", "evidence", "controls", "contrasts", "quality", "lengths"):
        assert {row["group"] for row in study.table(f"{table}.csv")} == {"", "usual", "hot"}, table
    assert len((study.folder / "resources/recordings/small.jsonl").read_bytes().splitlines()) == 12

    with zipfile.ZipFile(study.results / "archive.zip") as bundle:
        bundle.extractall(tmp_path / "unpacked")
    (tmp_path / "unpacked/encoder").symlink_to(study.folder / "encoder")
    assert "0 requests are needed" in Study(tmp_path / "unpacked", {}).run("plan").output
